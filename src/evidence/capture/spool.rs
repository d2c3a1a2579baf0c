//! What a recording has captured so far, on disk, and the evidence files that are made from it.
//!
//! Lines are masked as they are added, and again at the end, when more secrets are known.

use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;
use sha2::{Digest, Sha256};
use zip::write::SimpleFileOptions;

use super::Mask;
use crate::error::{Error, Kind, Result};

#[derive(Clone, Copy)]
pub(crate) enum Stream {
    /// Events in the format of Playwright's traces.
    Trace,
    /// HAR entries, whose bodies are resources.
    Network,
    Console,
}

impl Stream {
    fn file(self) -> &'static str {
        match self {
            Self::Trace => "trace.trace",
            Self::Network => "trace.network",
            Self::Console => "console.jsonl",
        }
    }
}

#[derive(Clone)]
pub(crate) struct Spool {
    dir: PathBuf,
}

impl Spool {
    pub(crate) fn open(dir: &Path) -> Result<Self> {
        fs_err::create_dir_all(dir.join("resources"))?;
        Ok(Self { dir: dir.to_owned() })
    }

    pub(crate) fn append(&self, stream: Stream, lines: &[String], mask: &Mask) -> Result<()> {
        let text: String = lines.iter().map(|line| format!("{}\n", mask.mask_json(line))).collect();
        let mut file =
            fs_err::File::options().create(true).append(true).open(self.dir.join(stream.file()))?;
        Ok(file.write_all(text.as_bytes())?)
    }

    /// Keeps a body or a picture, and gives the name that events know it by.
    pub(crate) fn keep(&self, bytes: &[u8], extension: &str, mask: &Mask) -> Result<String> {
        let text = std::str::from_utf8(bytes).map(|text| mask.mask(text));
        let bytes = text.as_ref().map_or(bytes, |text| text.as_bytes());
        let name = format!("{}.{extension}", hex::encode(&Sha256::digest(bytes)[..20]));
        fs_err::write(self.dir.join("resources").join(&name), bytes)?;
        Ok(name)
    }

    /// Writes `console.jsonl`, `network.har` and `trace.zip`.
    pub(crate) fn finish(&self, out: &Path, mask: &Mask) -> Result<()> {
        let mut console = BufWriter::new(fs_err::File::create(out.join("console.jsonl"))?);
        for line in self.lines(Stream::Console, mask) {
            writeln!(console, "{line}")?;
        }
        console.flush()?;
        self.write_har(&out.join("network.har"), mask)?;
        self.write_trace(&out.join("trace.zip"), mask).map_err(|error| Error::caused_by(Kind::Io, &error))
    }

    /// A line that a killed writer left unfinished is passed over.
    fn lines(&self, stream: Stream, mask: &Mask) -> impl Iterator<Item = String> {
        let file = fs_err::File::open(self.dir.join(stream.file())).ok();
        let lines = file.into_iter().flat_map(|file| BufReader::new(file).lines().map_while(Result::ok));
        lines.filter(|line| line.ends_with('}')).map(|line| mask.mask_json(&line).into_owned())
    }

    fn write_har(&self, path: &Path, mask: &Mask) -> Result<()> {
        let mut har = BufWriter::new(fs_err::File::create(path)?);
        let creator = serde_json::json!({ "name": "diffproof", "version": env!("CARGO_PKG_VERSION") });
        write!(har, r#"{{"log":{{"version":"1.2","creator":{creator},"entries":["#)?;
        let entries = self.lines(Stream::Network, mask).filter_map(|line| serde_json::from_str(&line).ok());
        for (index, mut entry) in entries.enumerate() {
            self.inline_body(&mut entry, mask);
            write!(har, "{}\n{entry}", if index == 0 { "" } else { "," })?;
        }
        writeln!(har, "\n]}}}}")?;
        Ok(har.flush()?)
    }

    /// Text goes into the HAR. Pictures and fonts stay in the trace alone.
    fn inline_body(&self, entry: &mut Value, mask: &Mask) {
        let Some(content) = entry["response"]["content"].as_object_mut() else { return };
        let name = content.remove("_sha1");
        let path = name.as_ref().and_then(Value::as_str).map(|name| self.dir.join("resources").join(name));
        if let Some(text) = path.and_then(|path| fs_err::read_to_string(path).ok()) {
            content.insert("text".to_owned(), mask.mask(&text).into());
        }
    }

    fn write_trace(&self, path: &Path, mask: &Mask) -> zip::result::ZipResult<()> {
        let packed = SimpleFileOptions::default().compression_level(Some(2));
        let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        let mut zip = zip::ZipWriter::new(BufWriter::new(fs_err::File::create(path)?));
        zip.start_file(Stream::Trace.file(), packed)?;
        for line in self.lines(Stream::Trace, mask) {
            writeln!(zip, "{line}")?;
        }
        zip.start_file(Stream::Network.file(), packed)?;
        for entry in self.lines(Stream::Network, mask) {
            writeln!(zip, r#"{{"type":"resource-snapshot","snapshot":{entry}}}"#)?;
        }
        for resource in fs_err::read_dir(self.dir.join("resources"))? {
            let resource = resource?;
            let name = format!("resources/{}", resource.file_name().display());
            let bytes = fs_err::read(resource.path())?;
            let text = std::str::from_utf8(&bytes).map(|text| mask.mask(text));
            zip.start_file(name, if text.is_ok() { packed } else { stored })?;
            zip.write_all(text.as_ref().map_or(&bytes, |text| text.as_bytes()))?;
        }
        Ok(zip.finish()?.flush()?)
    }
}
