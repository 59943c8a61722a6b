//! Values that are written as text in the API, on the command line and in the database.

/// Serialises a type through its `Display` and `FromStr`. Its schema gives an example, or all of
/// its words.
macro_rules! as_text {
    ($name:ident, $keyword:literal: $values:expr) => {
        $crate::domain::as_text!($name as stringify!($name), $keyword: $values);
    };
    ($name:ident as $schema_name:expr, $keyword:literal: $values:expr) => {
        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                $schema_name.into()
            }

            fn schema_id() -> std::borrow::Cow<'static, str> {
                concat!(module_path!(), stringify!($name)).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({"type": "string", $keyword: $values})
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error>
            where
                S: serde::Serializer,
            {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D>(deserializer: D) -> std::result::Result<Self, D::Error>
            where
                D: serde::Deserializer<'de>,
            {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}

/// Declares an enum of fixed words. Reading forgives letter case, and a space or `-` for `_`.
/// `Name as "Other"` gives it another name in the OpenAPI document.
macro_rules! words {
    (
        $(#[$meta:meta])*
        $name:ident $(as $schema_name:literal)? {
            $($(#[$variant_meta:meta])* $variant:ident = $word:literal),+ $(,)?
        }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        $(#[$meta])*
        pub enum $name { $($(#[$variant_meta])* $variant),+ }

        impl $name {
            pub const fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $word),+ }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> std::result::Result<Self, String> {
                let index = $crate::domain::find_word(text, &[$($word),+])?;
                Ok([$(Self::$variant),+][index])
            }
        }

        $crate::domain::as_text!($name $(as $schema_name)?, "enum": [$($word),+]);
    };
}

/// The position of the word that `text` spells.
pub(crate) fn find_word(text: &str, words: &[&str]) -> Result<usize, String> {
    let fold = |byte: u8| match byte {
        b' ' | b'-' => b'_',
        other => other.to_ascii_lowercase(),
    };
    words
        .iter()
        .position(|word| text.trim().bytes().map(fold).eq(word.bytes()))
        .ok_or_else(|| format!("`{text}` is not one of {}", words.join(", ")))
}

pub(crate) use {as_text, words};
