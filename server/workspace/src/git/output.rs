//! One page of a git result, counted in lines.

use crate::page::{Page, clip};

const LINE_BYTES: usize = 1000;

pub(super) struct Output {
    page: Page,
    offset: usize,
    to_skip: usize,
    full: bool,
}

impl Output {
    pub(super) fn new(offset: usize, page_bytes: usize) -> Self {
        Self { page: Page::new(page_bytes), offset, to_skip: offset, full: false }
    }

    /// The line must be masked already: a token that is cut is not recognised.
    pub(super) fn line(&mut self, line: &str) {
        if self.to_skip > 0 {
            self.to_skip -= 1;
        } else if !self.full {
            self.full = !self.page.add(&clip(line, 0, LINE_BYTES));
        }
    }

    pub(super) fn is_full(&self) -> bool {
        self.full
    }

    pub(super) fn into_text(mut self) -> String {
        let next = self.offset + self.page.items;
        if self.full {
            self.page.note(&format!("Cut. Name paths, or add --offset={next} for the rest."));
        } else if self.page.items == 0 {
            self.page.note("There is nothing to show.");
        }
        self.page.into_text()
    }
}
