//! Streams, trees, archives and pastes. Nothing here knows any particular kind of evidence.

pub mod archive;
pub mod characters;
pub mod command;
mod endings;
pub mod framing;
pub mod html;
pub mod live;
pub mod mail;
pub mod paste;
pub mod prefixes;
mod root;
pub mod script;
pub mod tree;
pub mod zip;

pub use endings::Endings;
pub use root::{MANIFEST, Root, describe, may_be_in_tree};

use crate::values::Result;
use lzma_rust2::XzReader;
use std::io::{self, Read};

/// A header can ask for 4 GiB of dictionary, and `xz -9` uses 64 MiB.
const MOST_XZ_KIB: u32 = 512 << 10;

/// Readers are boxed, since each further type of reader would have every parser compiled again.
pub type Stream<'a> = Box<dyn Read + Send + 'a>;

pub fn is_tar(start: &[u8]) -> bool {
    start.get(257..262) == Some(b"ustar")
}

/// The first `length` bytes, and a reader that still yields them.
pub fn peek<R: Read>(mut reader: R, length: u64) -> io::Result<(Vec<u8>, impl Read + use<R>)> {
    let mut start = Vec::with_capacity(length as usize);
    (&mut reader as &mut dyn Read).take(length).read_to_end(&mut start)?;
    Ok((start.clone(), io::Cursor::new(start).chain(reader)))
}

/// A text as UTF-8, by its byte-order mark. Other bytes pass as they are, so an archive stays one.
pub fn decoded<R: Read>(reader: R) -> impl Read + use<R> {
    encoding_rs_io::DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(reader)
}

/// The content of a stream that may be compressed.
pub fn unpacked(reader: Stream) -> Result<Stream> {
    let (start, reader) = peek(reader, 8)?;
    Ok(match start[..] {
        [b'P', b'K', 3, 4, ..] => {
            return Err("this is a zip file; unzip it and give the folder or its files".into());
        }
        [0x28, 0xb5, 0x2f, 0xfd, ..] => {
            return Err("only gzip, bzip2 and xz compression can be read".into());
        }
        [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(reader)),
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => Box::new(bzip2::read::MultiBzDecoder::new(reader)),
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => {
            Box::new(XzReader::new_mem_limit(io::BufReader::new(reader), true, MOST_XZ_KIB))
        }
        _ => Box::new(reader),
    })
}
