//! The protocol's framing: headers, a blank line, then as many bytes as `Content-Length` says.

use std::io::{self, BufRead, Read};

use memchr::memmem;

/// How much of either end of an oversized body is kept, to tell what it was about.
const SAMPLE_BYTES: u64 = 4096;
const MAX_HEADER_BYTES: u64 = 8192;
const LENGTH_HEADER: &[u8] = b"content-length:";

#[derive(Debug, PartialEq)]
pub(super) enum Frame {
    Body(Vec<u8>),
    /// A body that was skipped, apart from its first and last bytes.
    Oversized {
        sample: Vec<u8>,
    },
}

/// Reads the next frame, skipping whatever comes before a valid length header.
pub(super) fn read(input: &mut impl BufRead, limit: u64) -> io::Result<Frame> {
    let length = read_headers(input)?;
    let mut body = Vec::new();
    if length <= limit {
        read_exactly(input, length, &mut body)?;
        return Ok(Frame::Body(body));
    }
    let end = SAMPLE_BYTES.min(length / 2);
    read_exactly(input, end, &mut body)?;
    io::copy(&mut input.take(length - 2 * end), &mut io::sink())?;
    read_exactly(input, end, &mut body)?;
    Ok(Frame::Oversized { sample: body })
}

pub(super) fn frame(body: &[u8]) -> Vec<u8> {
    let mut frame = format!("Content-Length: {}\r\n\r\n", body.len()).into_bytes();
    frame.extend_from_slice(body);
    frame
}

fn read_headers(input: &mut impl BufRead) -> io::Result<u64> {
    let mut length = None;
    let mut line = Vec::new();
    loop {
        line.clear();
        if input.take(MAX_HEADER_BYTES).read_until(b'\n', &mut line)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        line.make_ascii_lowercase();
        match length {
            Some(length) if line.trim_ascii().is_empty() => return Ok(length),
            _ => length = stated_length(&line).or(length),
        }
    }
}

/// The header may follow the rest of a body whose length was understated.
fn stated_length(line: &[u8]) -> Option<u64> {
    let value = &line[memmem::rfind(line, LENGTH_HEADER)? + LENGTH_HEADER.len()..];
    str::from_utf8(value.trim_ascii()).ok()?.parse().ok()
}

fn read_exactly(input: &mut impl Read, length: u64, into: &mut Vec<u8>) -> io::Result<()> {
    if input.take(length).read_to_end(into)? as u64 == length {
        Ok(())
    } else {
        Err(io::ErrorKind::UnexpectedEof.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frames(mut input: &[u8], limit: u64) -> Vec<Frame> {
        std::iter::from_fn(|| read(&mut input, limit).ok()).collect()
    }

    fn body(text: &str) -> Frame {
        Frame::Body(text.into())
    }

    #[test]
    fn accepts_other_headers_in_any_case_and_order() {
        let input = b"content-length:2\r\nContent-Type: x\r\n\r\n{}X: y\nContent-Length: 1\n\n1";
        assert_eq!(frames(input, 9), [body("{}"), body("1")]);
    }

    #[test]
    fn finds_the_next_frame_after_noise() {
        let input = b"hello\r\n\r\nContent-Length: x\r\n\r\n{}Content-Length: 1\r\n\r\n7";
        assert_eq!(frames(input, 9), [body("7")]);
    }

    #[test]
    fn drops_a_body_that_is_cut_short() {
        assert_eq!(frames(b"Content-Length: 5\r\n\r\n{}", 9), []);
    }

    #[test]
    fn keeps_only_the_ends_of_an_oversized_body() {
        let large = format!("<{}>", "x".repeat(100_000));
        let input = [frame(large.as_bytes()), frame(b"1")].concat();
        let sample = format!("<{}>", "x".repeat(2 * SAMPLE_BYTES as usize - 2)).into();
        assert_eq!(frames(&input, 9), [Frame::Oversized { sample }, body("1")]);
    }
}
