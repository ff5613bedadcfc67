//! Every text in a file, an archive or a folder, one at a time.

use super::files;
use crate::input::{self, archive};
use crate::values::{Result, limits, text};
use std::path::Path;

const DEEPEST_FOLDER: usize = 8;

/// Takes a name with its text, or with the reason why there is none.
pub type Visit<'v> = &'v mut dyn FnMut(&str, Result<&str>);

fn visit_stream(name: &str, reader: input::Stream, visit: Visit) -> Result<()> {
    let (start, reader) = input::peek(input::unpacked(reader)?, 512)?;
    if !input::is_tar(&start) {
        visit(name, Ok(&text::decode(&limits::TEXT.read_all(reader)?)));
        return Ok(());
    }
    archive::each_file(reader, limits::TEXT, |path, bytes| {
        let is_hidden = path.rsplit('/').next().is_some_and(|file| file.starts_with('.'));
        match input::unpacked(Box::new(&*bytes)).and_then(|inner| limits::TEXT.read_all(inner)) {
            _ if is_hidden => {}
            Ok(bytes) => visit(path, Ok(&text::decode(&bytes))),
            Err(error) => visit(path, Err(error)),
        }
        Ok(())
    })
}

fn visit_path(path: &Path, levels: usize, visit: Visit) -> Result<()> {
    if !path.is_dir() {
        return visit_stream(&files::label(path), files::open(path)?, visit);
    }
    // A FIFO or a device is never opened, and a host's tree holds no such texts.
    let is_wanted = |entry: &Path| {
        entry.is_file()
            || (entry.is_dir() && !entry.is_symlink() && levels > 0 && !files::is_tree(entry))
    };
    for entry in files::visible_entries(path)?.into_iter().filter(|entry| is_wanted(entry)) {
        if let Err(error) = visit_path(&entry, levels.saturating_sub(1), visit) {
            visit(&files::label(&entry), Err(error));
        }
    }
    Ok(())
}

/// Only a path that cannot be opened at all is an error. Any other trouble costs one text.
pub fn each(path: &Path, visit: Visit) -> Result<()> {
    if path != Path::new("-") {
        path.metadata().map_err(|error| crate::values::Error::from(error).about(path.display()))?;
    }
    if let Err(error) = visit_path(path, DEEPEST_FOLDER, visit) {
        visit(&files::label(path), Err(error));
    }
    Ok(())
}
