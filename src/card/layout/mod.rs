//! What cards and forms are made of, and how a card is fitted to a platform or written as a document.

pub mod document;
mod fit;
mod form;
pub mod markdown;
mod model;
mod paging;

pub use fit::{Budget, Piece, fit, paginate, trimmed};
pub use form::{Field, Form, Input, Menu, Values};
pub use model::{
    Block, Button, Card, Image, Role, Span, Tone, bold, code, comma_separated, italic, mention,
    plain, say,
};
pub use paging::Page;
