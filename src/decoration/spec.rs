//! The policies by which a decoration's template applies. Kuperator admits any word for one, and skips the entry.

use serde::Deserialize;

use crate::value::Value;

/// Which of a Pod's containers an entry of `primaryContainers` patches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub enum TargetPolicy {
    #[default]
    #[serde(alias = "")]
    All,
    First,
    Last,
    ByName,
    #[serde(other)]
    Unknown,
}

/// Where an entry of `containers` goes.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
pub enum InjectPolicy {
    #[default]
    #[serde(alias = "")]
    BeforePrimaryContainer,
    AfterPrimaryContainer,
    #[serde(other)]
    Unknown,
}

impl TargetPolicy {
    pub fn of(entry: &Value) -> TargetPolicy {
        entry["targetPolicy"].decode().unwrap_or_default()
    }
}

impl InjectPolicy {
    pub fn of(entry: &Value) -> InjectPolicy {
        entry["injectPolicy"].decode().unwrap_or_default()
    }
}
