//! Decodes a file's bytes to text, and encodes text again in the form that the file was saved in.

use encoding_rs::WINDOWS_1252;

const BOM: char = '\u{feff}';
const UTF8_BOM: &[u8] = b"\xef\xbb\xbf";

/// A file's text, without its byte-order mark, and how to save it again.
#[derive(Clone, Debug)]
pub struct Source {
    pub text: String,
    pub encoding: Encoding,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Encoding {
    charset: Charset,
    bom: bool,
    /// Some bytes had no meaning, so encoding the text would not give them back.
    lossy: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Charset {
    #[default]
    Utf8,
    Utf16(Endian),
    Utf32(Endian),
    Windows1252,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Endian {
    Little,
    Big,
}

impl Source {
    /// Never fails: what is not Unicode is Windows-1252, which gives every byte a meaning.
    pub fn decode(mut bytes: Vec<u8>) -> Source {
        let (charset, mark) = detect(&bytes);
        let mut encoding = Encoding { charset, bom: mark > 0, lossy: false };
        let text = match charset {
            Charset::Utf16(endian) => decode_utf16(&bytes[mark..], endian),
            Charset::Utf32(endian) => decode_utf32(&bytes[mark..], endian),
            Charset::Utf8 | Charset::Windows1252 => {
                bytes.drain(..mark);
                let text = String::from_utf8(bytes).unwrap_or_else(|invalid| {
                    encoding.charset = Charset::Windows1252;
                    WINDOWS_1252.decode_without_bom_handling(invalid.as_bytes()).0.into_owned()
                });
                return Source { text, encoding };
            }
        };
        encoding.lossy = encoding.encode(&text) != Ok(bytes);
        Source { text, encoding }
    }
}

impl Encoding {
    /// What precedes the text in a UTF-8 file, which a patch for that file must hold too.
    pub fn utf8_mark(self) -> &'static str {
        if self.bom && self.charset == Charset::Utf8 { "\u{feff}" } else { "" }
    }

    /// The bytes that hold `text` in this encoding, or why there are none.
    pub fn encode(self, text: &str) -> Result<Vec<u8>, &'static str> {
        if self.lossy {
            return Err("it holds bytes that are not valid in its encoding and would be lost");
        }
        let marked = self.bom.then_some(BOM).into_iter().chain(text.chars());
        let narrow_mark = if self.bom { UTF8_BOM } else { b"" };
        Ok(match self.charset {
            Charset::Utf8 => [narrow_mark, text.as_bytes()].concat(),
            Charset::Windows1252 => match WINDOWS_1252.encode(text) {
                (bytes, _, false) => [narrow_mark, &bytes].concat(),
                _ => return Err("the fix needs a character that Windows-1252 does not have"),
            },
            Charset::Utf16(endian) => (marked.collect::<String>().encode_utf16())
                .flat_map(|unit| endian.arrange(unit.to_be_bytes()))
                .collect(),
            Charset::Utf32(endian) => {
                marked.flat_map(|c| endian.arrange(u32::from(c).to_be_bytes())).collect()
            }
        })
    }
}

impl Endian {
    /// Converts between this byte order and big-endian, either way.
    fn arrange<const N: usize>(self, mut bytes: [u8; N]) -> [u8; N] {
        if self == Endian::Little {
            bytes.reverse();
        }
        bytes
    }
}

/// The character set and the length of its byte-order mark.
fn detect(bytes: &[u8]) -> (Charset, usize) {
    match bytes {
        [0xef, 0xbb, 0xbf, ..] => (Charset::Utf8, 3),
        [0xff, 0xfe, 0, 0, ..] => (Charset::Utf32(Endian::Little), 4),
        [0, 0, 0xfe, 0xff, ..] => (Charset::Utf32(Endian::Big), 4),
        [0xff, 0xfe, ..] => (Charset::Utf16(Endian::Little), 2),
        [0xfe, 0xff, ..] => (Charset::Utf16(Endian::Big), 2),
        [1..=255, 0, 0, 0, _, _, _, 0, ..] => (Charset::Utf32(Endian::Little), 0),
        [0, 0, 0, 1..=255, 0, ..] => (Charset::Utf32(Endian::Big), 0),
        [1..=255, 0, ..] if mostly_zero(&bytes[1..]) => (Charset::Utf16(Endian::Little), 0),
        [0, 1..=255, ..] if mostly_zero(bytes) => (Charset::Utf16(Endian::Big), 0),
        _ => (Charset::Utf8, 0),
    }
}

/// Tells UTF-16, where every other byte is usually zero, from UTF-8 with a stray NUL.
fn mostly_zero(bytes: &[u8]) -> bool {
    bytes.iter().step_by(2).filter(|&&byte| byte == 0).count() * 8 > bytes.len()
}

fn decode_utf16(bytes: &[u8], endian: Endian) -> String {
    let units = bytes.as_chunks().0.iter().map(|&unit| u16::from_be_bytes(endian.arrange(unit)));
    char::decode_utf16(units).map(|it| it.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

fn decode_utf32(bytes: &[u8], endian: Endian) -> String {
    let units = bytes.as_chunks().0.iter().map(|&unit| u32::from_be_bytes(endian.arrange(unit)));
    units.map(|unit| char::from_u32(unit).unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_decodes_to_the_same_text_and_encodes_to_the_same_bytes() {
        let forms: [&[u8]; 11] = [
            b"a: \xc3\xa9",
            b"\xef\xbb\xbfa: \xc3\xa9",
            b"a: \xe9",
            b"\xef\xbb\xbfa: \xe9",
            b"a\0:\0 \0\xe9\0",
            b"\0a\0:\0 \0\xe9",
            b"\xff\xfea\0:\0 \0\xe9\0",
            b"\xfe\xff\0a\0:\0 \0\xe9",
            b"a\0\0\0:\0\0\0 \0\0\0\xe9\0\0\0",
            b"\xff\xfe\0\0a\0\0\0:\0\0\0 \0\0\0\xe9\0\0\0",
            b"\0\0\xfe\xff\0\0\0a\0\0\0:\0\0\0 \0\0\0\xe9",
        ];
        for bytes in forms {
            let source = Source::decode(bytes.to_vec());
            assert_eq!(source.text, "a: é", "{bytes:?}");
            assert_eq!(source.encoding.encode(&source.text).unwrap(), bytes);
        }
    }

    #[test]
    fn any_single_byte_text_survives() {
        let bytes: Vec<u8> = (1..=255).collect();
        let source = Source::decode(bytes.clone());
        assert_eq!(source.encoding.encode(&source.text).unwrap(), bytes);
    }

    #[test]
    fn a_stray_nul_is_not_taken_for_utf16() {
        let text = "#\0 comment\npipeline:\n  name: a\n";
        assert_eq!(Source::decode(text.into()).text, text);
    }

    #[test]
    fn refuses_to_encode_what_would_lose_data() {
        for broken in [&b"\xff\xfea\0\x00\xd8b\0"[..], b"\xff\xfea\0b"] {
            let source = Source::decode(broken.to_vec());
            assert!(source.encoding.encode(&source.text).is_err());
        }
        assert!(Source::decode(b"\xe9".to_vec()).encoding.encode("é日").is_err());
    }
}
