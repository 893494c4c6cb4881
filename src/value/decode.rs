//! Decodes a value into the structs and enums that decisions are made on.

use serde::de::value::{BorrowedStrDeserializer, Error, MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{Deserialize, Deserializer, IntoDeserializer, Visitor};
use serde_path_to_error::Segment;

use super::{Entry, Path, Value};

/// Why a value does not fit a type.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct DecodeError {
    /// From the value that was decoded.
    pub path: Path,
    pub message: String,
}

impl Value {
    /// As in Kubernetes, a field that is null counts as absent, and so null decodes as a struct with no fields given.
    /// Unknown fields are passed over.
    pub fn decode<'a, T: Deserialize<'a>>(&'a self) -> Result<T, DecodeError> {
        // Tracking the path costs an allocation for each key, so it is done only after a failure.
        T::deserialize(self).or_else(|_| serde_path_to_error::deserialize(self).map_err(DecodeError::from))
    }

    /// As [`decode`](Self::decode), and gives the paths of the fields that `T` does not know.
    pub fn decode_with_unknown_fields<'a, T: Deserialize<'a>>(&'a self) -> Result<(T, Vec<Path>), DecodeError> {
        let mut unknown = Vec::new();
        let mut note = |path: serde_ignored::Path| unknown.push(path_of_ignored(&path));
        // With the closure's own type, all the Pod's types would be compiled anew for each `T`.
        let mut note: &mut dyn FnMut(serde_ignored::Path) = &mut note;
        let decoded = serde_path_to_error::deserialize(serde_ignored::Deserializer::new(self, &mut note))?;
        Ok((decoded, unknown))
    }
}

impl From<serde_path_to_error::Error<Error>> for DecodeError {
    fn from(error: serde_path_to_error::Error<Error>) -> DecodeError {
        let mut path = Path::default();
        for segment in error.path() {
            path = match segment {
                Segment::Seq { index } => path.index(*index),
                Segment::Map { key } => path.key(key),
                Segment::Enum { .. } | Segment::Unknown => path,
            };
        }
        DecodeError { path, message: error.into_inner().to_string() }
    }
}

fn path_of_ignored(path: &serde_ignored::Path) -> Path {
    use serde_ignored::Path as Ignored;
    match path {
        Ignored::Root => Path::default(),
        Ignored::Seq { parent, index } => path_of_ignored(parent).index(*index),
        Ignored::Map { parent, key } => path_of_ignored(parent).key(key),
        Ignored::Some { parent } | Ignored::NewtypeStruct { parent } | Ignored::NewtypeVariant { parent } => {
            path_of_ignored(parent)
        }
    }
}

fn pair((key, value): &Entry) -> (BorrowedStrDeserializer<'_, Error>, &Value) {
    (BorrowedStrDeserializer::new(key), value)
}

impl<'a> IntoDeserializer<'a> for &'a Value {
    type Deserializer = &'a Value;

    fn into_deserializer(self) -> &'a Value {
        self
    }
}

impl<'a> Deserializer<'a> for &'a Value {
    type Error = Error;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match self {
            Value::Null => visitor.visit_unit(),
            Value::Bool(flag) => visitor.visit_bool(*flag),
            Value::Int(number) => visitor.visit_i64(*number),
            Value::Float(number) => visitor.visit_f64(*number),
            Value::Str(text) => visitor.visit_borrowed_str(text),
            Value::List(items) => SeqDeserializer::new(items.iter()).deserialize_any(visitor),
            Value::Map(entries) => MapDeserializer::new(entries.iter().map(pair)).deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: &'static str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match self {
            Value::Null => SeqDeserializer::new(self.items().iter()).deserialize_any(visitor),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match self {
            Value::Null | Value::Map(_) => {
                let given = self.entries().iter().filter(|(_, value)| !value.is_null());
                MapDeserializer::new(given.map(pair)).deserialize_any(visitor)
            }
            // serde would fill a struct from a list, by position.
            Value::List(_) => Err(serde::de::Error::invalid_type(serde::de::Unexpected::Seq, &"a mapping")),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self {
            Value::Str(text) => visitor.visit_enum(BorrowedStrDeserializer::new(text)),
            Value::Map(entries) => {
                visitor.visit_enum(MapAccessDeserializer::new(MapDeserializer::new(entries.iter().map(pair))))
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct tuple tuple_struct
        identifier
    }
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::Container;

    use super::*;

    #[test]
    fn null_is_absent_and_a_fault_has_its_path() {
        let value = |json| Value::from_json(json).unwrap();
        let container = value(r#"{"name": null, "resources": {"limits": {"cpu": 1}}, "ports": [{"nam": "x"}]}"#);
        let (decoded, unknown) = container.decode_with_unknown_fields::<Container>().unwrap();
        assert_eq!(decoded.resources.unwrap().limits.unwrap()["cpu"].0, "1");
        assert_eq!(Vec::from_iter(unknown.iter().map(Path::to_string)), ["ports[0].nam"]);
        assert_eq!(Value::Null.decode::<Container>().unwrap(), Container::default());

        let fault = value(r#"{"ports": [{}, {"containerPort": "http"}]}"#).decode::<Container>().unwrap_err();
        assert_eq!(fault.path.to_string(), "ports[1].containerPort");
        assert!(value("[]").decode::<Container>().is_err());
    }
}
