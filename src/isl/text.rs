//! Sets and maps as stored text, in isl's notation.

use super::handle::Raw;
use super::{Map, Set, current};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

macro_rules! stored_as_text {
    ($($type:ident),*) => {$(
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let text = self.to_str().0.map_err(|refusal| ser::Error::custom(refusal.cause))?;
                serializer.serialize_str(&text)
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let text = String::deserialize(deserializer)?;
                let context = isl_rs::Context { ptr: current(), should_free_on_drop: false };
                let parsed = isl_rs::$type::read_from_str(&context, &text).ok().filter(|own| own.ptr != 0);
                let mut parsed = parsed.ok_or_else(|| de::Error::custom(format!("isl cannot read '{text}'")))?;
                parsed.do_not_free_on_drop();
                Ok(Self::from_raw(parsed.ptr as Raw))
            }
        }
    )*};
}
stored_as_text!(Set, Map);
