//! What cards and forms are made of, and how a card is fitted to a platform or written as a document.

mod cutting;
pub mod document;
mod fit;
mod form;
pub mod literal;
pub mod markdown;
mod model;
mod paging;

pub use cutting::{Budget, trimmed};
pub use fit::{Piece, fit, paginate};
pub use form::{Field, Form, Input, Menu, Values};
pub use model::{
    Block, Button, Card, Image, Role, Span, Thumbnail, Tone, bold, code, comma_separated, italic,
    mention, plain, say,
};
pub use paging::Page;
