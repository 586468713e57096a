//! Polynomials and conditions as stored text: the printed form, with `p0` for a parameter, `i0` for
//! an iterator and `c0` for a variable.

use super::{Atom, Cond, Poly};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

fn stored_name(atom: &Atom) -> String {
    match atom {
        Atom::Param(index) => format!("p{index}"),
        Atom::Iter(depth) => format!("i{depth}"),
        Atom::Var(index) => format!("c{index}"),
        _ => unreachable!("only these have names"),
    }
}

/// The text that is left.
struct Parser<'t>(&'t str);

impl Parser<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.0.trim_start().strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Option<()> {
        self.eat(token).then_some(())
    }

    fn number<T: std::str::FromStr>(&mut self) -> Option<T> {
        let text = self.0.trim_start();
        let (digits, rest) =
            text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
        self.0 = rest;
        digits.parse().ok()
    }

    fn separated<T>(&mut self, by: &str, item: fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(by) {
            items.push(item(self)?);
        }
        Some(items)
    }

    fn factor(&mut self) -> Option<Poly> {
        let value = if self.eat("floor(") {
            let dividend = self.sum()?;
            self.expect(",")?;
            dividend.floor(self.number().filter(|&divisor| divisor > 0)?)
        } else if self.eat("min(") {
            Poly::min(self.separated(",", Self::sum)?)
        } else if self.eat("max(") {
            Poly::max(self.separated(",", Self::sum)?)
        } else if self.eat("(") {
            let (test, _, then, _) =
                (self.condition()?, self.expect("?")?, self.sum()?, self.expect(":")?);
            Poly::select(test, then, self.sum()?)
        } else if self.eat("p") {
            return self.number().map(Poly::param);
        } else if self.eat("i") {
            return self.number().map(Poly::iter);
        } else if self.eat("c") {
            return self.number().map(Poly::var);
        } else {
            return self.number::<i128>().map(Poly::from);
        };
        self.expect(")").map(|()| value)
    }

    fn sum(&mut self) -> Option<Poly> {
        let (mut sum, mut negative) = (Poly::default(), self.eat("-"));
        loop {
            let sign = Poly::from(if negative { -1 } else { 1 });
            sum = sum + self.separated("*", Self::factor)?.into_iter().fold(sign, |a, b| a * b);
            negative = self.eat("-");
            if !negative && !self.eat("+") {
                return Some(sum);
            }
        }
    }

    fn comparison(&mut self) -> Option<Cond> {
        // A parenthesis opens either a condition or a choice between two values.
        let mut inner = Parser(self.0);
        if inner.eat("(")
            && let Some(condition) = inner.condition()
            && inner.eat(")")
        {
            self.0 = inner.0;
            return Some(condition);
        } else if let Some(truth) =
            [true, false].into_iter().find(|truth| self.eat(&truth.to_string()))
        {
            return Some(truth.into());
        }
        let left = self.sum()?;
        let relation = [">=", "==", "!="].into_iter().find(|relation| self.eat(relation))?;
        let excess = left - self.sum()?;
        Some(match relation {
            ">=" => Cond::non_negative(excess),
            "==" => Cond::zero(excess),
            _ => !Cond::zero(excess),
        })
    }

    fn condition(&mut self) -> Option<Cond> {
        self.separated("||", |own| own.separated("&&", Self::comparison).map(Cond::all))
            .map(Cond::any)
    }
}

macro_rules! stored_as_text {
    ($($type:ident by $parse:ident),*) => {$(
        impl std::fmt::Display for $type {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                out.write_str(&self.text(&stored_name))
            }
        }

        impl std::str::FromStr for $type {
            type Err = String;
            fn from_str(text: &str) -> Result<Self, String> {
                let mut parser = Parser(text);
                let parsed = parser.$parse().filter(|_| parser.0.trim().is_empty());
                parsed.ok_or_else(|| format!("cannot read '{text}' at '{}'", parser.0.trim()))
            }
        }

        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(D::Error::custom)
            }
        }
    )*};
}
stored_as_text!(Poly by sum, Cond by condition);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_printed_is_read_back() {
        let text =
            "(p0 >= i1 + 1 || (i0 == 0 && p1 != 0) ? floor(i0 - 3, 2) : max(0, 2*p0*i1)) >= c2";
        let condition: Cond = text.parse().unwrap();
        assert_eq!(condition.to_string(), text);
        assert_eq!("-p0 - 7".parse(), Ok(-Poly::param(0) - 7));
    }

    #[test]
    fn a_mistake_is_shown_in_its_place() {
        assert_eq!("p0 + n".parse::<Poly>(), Err("cannot read 'p0 + n' at 'n'".into()));
    }
}
