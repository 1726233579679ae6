//! One SVG picture for a whole run. Its panels wait for the last board, on disk if they are many.

use std::io::{self, BufWriter, Seek};

use tempfile::SpooledTempFile;

use crate::batch::{Error, Run, Summary};
use crate::draw::svg::{self, Layout, Sheet};

pub(super) type SpooledSheet = Sheet<BufWriter<SpooledTempFile>>;

pub(super) fn new_sheet(layout: Layout) -> SpooledSheet {
    Sheet::new(BufWriter::new(tempfile::spooled_tempfile(8 << 20)), layout)
}

pub(super) fn spooling(error: io::Error) -> Error {
    Error::Refused(format!("cannot use a temporary file: {error}"))
}

impl Run<'_> {
    pub(super) fn append_sheet(self, mut sheet: SpooledSheet) -> Result<Summary, Error> {
        let copy = |out: &mut dyn io::Write| {
            out.write_all(sheet.start().as_bytes())?;
            sheet.body.rewind()?;
            io::copy(sheet.body.get_mut(), out)?;
            out.write_all(svg::END.as_bytes())
        };
        self.append(|draft| draft.stream(copy)?.map_err(spooling))
    }
}
