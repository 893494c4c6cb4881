//! A document in, its new text out: joins `render`'s values to `yaml`'s edits, and keeps the record.

mod inject;
mod restore;
mod stream;

pub use inject::{Consume, dry_run, inject};
pub use restore::uninject;
pub use stream::{Form, Rewritten, each_document, print};

use crate::diagnostic::{Code, Diagnostic};

/// Nothing is written when an edit cannot be proved right.
fn unprovable(what: impl ToString) -> Diagnostic {
    let hint =
        "this is a fault in podgraft; please report it with this document. Reformatting the document may avoid it";
    Diagnostic::error(Code::Internal, what.to_string()).hint(hint)
}
