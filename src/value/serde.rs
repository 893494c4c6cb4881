//! Reading and writing values through serde.

use std::fmt;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde::{Serialize, Serializer};

use super::{Entry, Shared, Value};

impl Value {
    pub fn from_json(text: &str) -> serde_json::Result<Value> {
        serde_json::from_str(text)
    }

    pub fn from_serialize(data: &impl serde::Serialize) -> serde_json::Result<Value> {
        Value::from_json(&serde_json::to_string(data)?)
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Value::Null => serializer.serialize_unit(),
            Value::Bool(flag) => serializer.serialize_bool(*flag),
            Value::Int(number) => serializer.serialize_i64(*number),
            Value::Float(number) => serializer.serialize_f64(*number),
            Value::Str(text) => serializer.serialize_str(text),
            Value::List(items) => serializer.collect_seq(items.iter()),
            Value::Map(entries) => serializer.collect_map(entries.iter().map(|(key, child)| (key, child))),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Value, D::Error> {
        let mut value = Value::Null;
        deserializer.deserialize_any(Place(&mut value))?;
        Ok(value)
    }
}

/// Reads a value into the place where it will stay. Handing each one up through serde's results stalls the CPU.
struct Place<'a>(&'a mut Value);

/// Reads one more item into a list.
struct NextItem<'a>(&'a mut Shared<Value>);

/// Reads one more key into a mapping, and gives the place for its value.
struct NextKey<'a>(&'a mut Shared<Entry>);

impl Place<'_> {
    #[inline]
    fn fill<E>(self, value: Value) -> Result<(), E> {
        *self.0 = value;
        Ok(())
    }
}

impl<'de> Visitor<'de> for Place<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a JSON value")
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        self.fill(Value::Null)
    }

    fn visit_bool<E: Error>(self, flag: bool) -> Result<(), E> {
        self.fill(flag.into())
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<(), E> {
        self.fill(number.into())
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<(), E> {
        self.fill(i64::try_from(number).map_or(Value::Float(number as f64), Value::Int))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<(), E> {
        self.fill(Value::number(number))
    }

    #[inline]
    fn visit_str<E: Error>(self, text: &str) -> Result<(), E> {
        self.fill(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<(), A::Error> {
        let mut items = Shared::new();
        while access.next_element_seed(NextItem(&mut items))?.is_some() {}
        self.fill(Value::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<(), A::Error> {
        let mut entries = Shared::with_capacity(4);
        while let Some(place) = access.next_key_seed(NextKey(&mut entries))? {
            access.next_value_seed(place)?;
        }
        self.fill(Value::from_entries(entries))
    }
}

impl<'de> DeserializeSeed<'de> for Place<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> DeserializeSeed<'de> for NextItem<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        let position = self.0.len();
        self.0.push(Value::Null);
        deserializer.deserialize_any(Place(&mut self.0.make_mut()[position]))
    }
}

impl<'de, 'a> DeserializeSeed<'de> for NextKey<'a> {
    type Value = Place<'a>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Place<'a>, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl<'a> Visitor<'_> for NextKey<'a> {
    type Value = Place<'a>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a string")
    }

    #[inline]
    fn visit_str<E: Error>(self, key: &str) -> Result<Place<'a>, E> {
        let position = self.0.len();
        self.0.push(Entry::default());
        let (name, value) = &mut self.0.make_mut()[position];
        *name = key.into();
        Ok(Place(value))
    }
}
