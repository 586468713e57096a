//! The options, each declared once for all three spellings.

use std::path::PathBuf;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expand {
    Auto,
    Maximal,
    Off,
}

/// How a nest chooses among its versions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choose {
    Measure,
    Model,
    /// Each call takes the next version. This is for tests, and no value of the option.
    Rotate,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    pub force: bool,
    pub trace: bool,
    pub profile: bool,
    pub self_check: bool,
    pub parallel: bool,
    pub dispatch: bool,
    pub marked_only: bool,
    /// Each loop runs in lanes if it can. This is for tests, and no option.
    pub lanes_first: bool,
    pub expand: Expand,
    pub choose: Choose,
    pub max_bytes: u64,
    pub budget: u64,
    pub tile: Option<u64>,
    /// Overrides for the sizes of the three cache levels.
    pub caches: [Option<u64>; 3],
    pub only: Vec<String>,
    pub skip: Vec<String>,
    pub export: Option<PathBuf>,
    pub report: Option<PathBuf>,
    pub dump: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            force: false,
            trace: false,
            profile: false,
            self_check: false,
            parallel: false,
            dispatch: false,
            marked_only: false,
            lanes_first: false,
            expand: Expand::Auto,
            choose: Choose::Measure,
            max_bytes: 256 << 20,
            budget: 4_000_000,
            tile: None,
            caches: [None; 3],
            only: Vec::new(),
            skip: Vec::new(),
            export: None,
            report: None,
            dump: None,
        }
    }
}

/// On failure, says what the option takes.
type Setter = fn(&mut Options, &str) -> Result<(), String>;

pub struct Declaration {
    pub name: &'static str,
    pub help: &'static str,
    set: Setter,
}

macro_rules! declare {
    ($($name:literal, $help:literal, |$options:ident, $value:ident| $set:expr;)*) => {
        pub const DECLARATIONS: &[Declaration] = &[$(Declaration {
            name: $name,
            help: $help,
            set: |$options, $value| {
                $set;
                Ok(())
            },
        }),*];
    };
}

declare! {
    "force", "Regenerate every nest that can be modelled", |o, v| o.force = switch(v)?;
    "trace", "Print which version of each nest runs", |o, v| o.trace = switch(v)?;
    "profile", "Print counts and times per nest at exit", |o, v| o.profile = switch(v)?;
    "self-check", "Run both versions of each nest and compare", |o, v| o.self_check = switch(v)?;
    "parallel", "Run outer parallel loops on OpenMP threads", |o, v| o.parallel = switch(v)?;
    "dispatch", "Add versions for AVX2 and AVX-512, chosen at run time", |o, v| o.dispatch = switch(v)?;
    "expand", "Array expansion: auto, maximal or off", |o, v| o.expand = expansion(v)?;
    "choose", "Among versions: measure or model", |o, v| o.choose = choice(v)?;
    "max-bytes", "The most extra memory per nest", |o, v| o.max_bytes = number(v, 0, 1 << 46)?;
    "budget", "Operations per nest, with those inside it", |o, v| o.budget = number(v, 1, 1 << 46)?;
    "tile", "The size of every cache tile", |o, v| o.tile = Some(number(v, 2, 1 << 16)?);
    "l1-bytes", "The level 1 data cache", |o, v| o.caches[0] = Some(number(v, 1024, 1 << 40)?);
    "l2-bytes", "The level 2 cache", |o, v| o.caches[1] = Some(number(v, 1024, 1 << 40)?);
    "l3-bytes", "A core's share of level 3", |o, v| o.caches[2] = Some(number(v, 1024, 1 << 40)?);
    "only", "Optimize only functions with these names", |o, v| o.only.extend(names(v)?);
    "skip", "Leave functions with these names alone", |o, v| o.skip.extend(names(v)?);
    "marked-only", "Optimize only annotated functions", |o, v| o.marked_only = switch(v)?;
    "export", "Write each model as JSON into this folder", |o, v| o.export = Some(folder(v)?);
    "report", "Write an HTML page per source file here", |o, v| o.report = Some(folder(v)?);
    "dump", "Write each nest here, for a bug report", |o, v| o.dump = Some(folder(v)?);
}

fn switch(value: &str) -> Result<bool, String> {
    match value {
        "" | "true" | "on" | "1" => Ok(true),
        "false" | "off" | "0" => Ok(false),
        _ => Err("no value, or one of true, false, on, off, 1, 0".into()),
    }
}

fn expansion(value: &str) -> Result<Expand, String> {
    match value {
        "auto" => Ok(Expand::Auto),
        "maximal" => Ok(Expand::Maximal),
        "off" => Ok(Expand::Off),
        _ => Err("one of auto, maximal, off".into()),
    }
}

fn choice(value: &str) -> Result<Choose, String> {
    match value {
        "measure" => Ok(Choose::Measure),
        "model" => Ok(Choose::Model),
        _ => Err("one of measure, model".into()),
    }
}

fn number(value: &str, least: u64, most: u64) -> Result<u64, String> {
    let in_range = value.parse().ok().filter(|number| (least..=most).contains(number));
    in_range.ok_or_else(|| format!("a whole number from {least} to {most}"))
}

/// A comma would split a pass pipeline, so `+` separates names as well.
fn names(value: &str) -> Result<Vec<String>, String> {
    let names: Vec<String> = value.split([',', '+']).map(|name| name.trim().into()).collect();
    match names.iter().any(String::is_empty) {
        true => Err("function names, separated by ',' or '+'".into()),
        false => Ok(names),
    }
}

fn folder(value: &str) -> Result<PathBuf, String> {
    if value.is_empty() { Err("the path of a folder".into()) } else { Ok(value.into()) }
}

impl Options {
    /// Applies a list such as `force; expand=maximal`.
    pub fn parse(&mut self, list: &str) -> Result<(), String> {
        for item in list.split(';').filter(|item| !item.trim().is_empty()) {
            let (name, value) = item.split_once('=').unwrap_or((item, ""));
            self.set(name.trim(), value.trim())?;
        }
        Ok(())
    }

    pub fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        let Some(declaration) = DECLARATIONS.iter().find(|each| each.name == name) else {
            let all: Vec<_> = DECLARATIONS.iter().map(|each| each.name).collect();
            let nearest = all.iter().min_by_key(|other| strsim::damerau_levenshtein(name, other));
            let (nearest, all) = (nearest.expect("there are options"), all.join(", "));
            return Err(format!(
                "unknown option '{name}'; did you mean '{nearest}'? The options are {all}"
            ));
        };
        (declaration.set)(self, value)
            .map_err(|takes| format!("bad value '{value}' for option '{name}': it takes {takes}"))
    }

    /// The options that bear on a plan, as a list.
    pub fn for_replay(&self) -> String {
        let Self { force, parallel, max_bytes, budget, .. } = self;
        let expand = format!("{:?}", self.expand).to_lowercase();
        let tile = self.tile.map(|size| format!(";tile={size}")).unwrap_or_default();
        format!(
            "force={force};parallel={parallel};expand={expand};max-bytes={max_bytes};budget={budget}{tile}"
        )
    }

    /// Whether a function that goes by these names (mangled and plain) is to be optimized.
    pub fn selects(&self, names: &[&str]) -> bool {
        let listed = |list: &[String]| list.iter().any(|name| names.contains(&name.as_str()));
        (self.only.is_empty() || listed(&self.only)) && !listed(&self.skip)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn parsed(list: &str) -> Result<Options, String> {
        let mut options = Options::default();
        options.parse(list).map(|()| options)
    }

    #[test]
    fn a_misspelt_name_gets_the_nearest_and_the_list() {
        let message = parsed("paralel").unwrap_err();
        assert!(message.contains("did you mean 'parallel'?") && message.contains("force, trace"));
    }

    #[test]
    fn a_bad_value_gets_the_good_ones() {
        assert!(parsed("expand=all").unwrap_err().contains("auto, maximal, off"));
        assert!(parsed("tile=1").unwrap_err().contains("from 2 to 65536"));
        assert!(parsed("export").unwrap_err().contains("path of a folder"));
    }

    #[test]
    fn later_settings_win() {
        assert_eq!(parsed("force;force=off"), Ok(Options::default()));
    }

    proptest! {
        #[test]
        fn spacing_does_not_matter(gap in "[ \t\r\n]{0,3}", tail in "[; ]{0,3}", path in "[a-z][a-z =]{0,8}[a-z]") {
            let options = parsed(&format!("{gap}force{gap};{gap}export{gap}={gap}{path}{gap}{tail}"));
            let expected = Options { force: true, export: Some(path.into()), ..Options::default() };
            prop_assert_eq!(options, Ok(expected));
        }

        #[test]
        fn a_rejection_quotes_the_name(name in "[^;=\\s]{1,12}") {
            prop_assume!(DECLARATIONS.iter().all(|each| each.name != name));
            let quoted = format!("'{name}'");
            prop_assert!(parsed(&name).unwrap_err().contains(&quoted));
        }
    }
}
