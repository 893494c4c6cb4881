//! One object on its way through an overlay.

use std::path::Path;
use std::rc::Rc;

use crate::manifest::Id;
use crate::value::Value;

#[derive(Clone)]
pub struct Resource {
    pub file: Rc<Path>,
    /// As written.
    pub id: Id,
    pub value: Value,
    /// `None` if it is not and will not be injected.
    pub rewritten: Option<Value>,
    /// Without earlier injections, which is what patches are written for. `None` if there are none, or once a patch has
    /// shown that it counts on them.
    pub source: Option<Value>,
    /// Its `metadata` under each earlier name or namespace.
    pub earlier: Vec<Value>,
}

impl Resource {
    /// The form on which the patches do what their authors meant.
    pub fn baseline(&self) -> &Value {
        self.source.as_ref().unwrap_or(&self.value)
    }

    pub fn edit(&mut self, edit: impl Fn(&mut Value)) {
        let metadata = self.value["metadata"].clone();
        edit(&mut self.value);
        for form in self.rewritten.iter_mut().chain(&mut self.source) {
            edit(form);
        }
        if ["name", "namespace"].iter().any(|key| metadata[key] != self.value["metadata"][key]) {
            self.earlier.push(metadata);
        }
    }
}
