//! Text as editors save it.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

/// Decodes UTF-8, or UTF-16 that starts with a byte-order mark. The mark is dropped. `None` for anything else.
pub fn decode_text(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let (encoding, mark_len) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    encoding
        .decode_without_bom_handling_and_without_replacement(&bytes[mark_len..])
        // Binary data and unmarked UTF-16 can be valid UTF-8. Text holds zeros only as padding at its end.
        .filter(|text| !text.trim_end_matches('\0').contains('\0'))
}

/// Blanks all but the code in Markdown's one code fence, as a chat leaves it round JSON. Every line and column stays.
/// Text that starts as JSON does, or has no fence or several, is unchanged.
pub fn strip_code_fence(text: String) -> String {
    if text.trim_start().starts_with(['{', '/']) {
        return text;
    }
    let lines = text.split('\n');
    let marks = lines
        .clone()
        .enumerate()
        .filter(|(_, line)| line.trim_start().starts_with("```"));
    let code = match Vec::from_iter(marks.map(|(index, _)| index).take(3))[..] {
        [open] => open + 1..usize::MAX,
        [open, close] => open + 1..close,
        _ => return text,
    };
    let kept = lines
        .enumerate()
        .map(|(index, line)| if code.contains(&index) { line } else { "" });
    Vec::from_iter(kept).join("\n")
}

/// For the end of a syntax error's message: what to do about fences that [`strip_code_fence`] has left, if any.
pub fn code_fence_hint(text: &str) -> &'static str {
    if text
        .lines()
        .any(|line| line.trim_start().starts_with("```"))
    {
        "; the file has Markdown code fences (```), so keep only the JSON of one block"
    } else {
        ""
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(order).collect()
    }

    #[test]
    fn utf8_and_every_marked_encoding_give_the_same_text() {
        let text = "{\"名\": 1}";
        let marked = format!("\u{feff}{text}");
        let little = utf16(&marked, u16::to_le_bytes);
        let big = utf16(&marked, u16::to_be_bytes);
        for bytes in [text.as_bytes(), marked.as_bytes(), &little, &big] {
            assert_eq!(decode_text(bytes).as_deref(), Some(text));
        }
    }

    #[test]
    fn one_fenced_block_keeps_its_lines_and_two_are_not_chosen_between() {
        let chat = "Here it is:\r\n```json\r\n {}\r\n```\r\nEnjoy";
        assert_eq!(strip_code_fence(chat.into()), "\n\n {}\r\n\n");
        for text in ["```\n{}\n```\n```\n{}\n```", "{/*\n```\n*/}"] {
            assert_eq!(strip_code_fence(text.into()), text);
            assert!(code_fence_hint(text).contains("Markdown"));
        }
    }

    #[test]
    fn no_other_encoding_is_guessed() {
        assert_eq!(decode_text(b"caf\xe9"), None);
        assert_eq!(decode_text(&utf16("{}", u16::to_le_bytes)), None);
        assert_eq!(decode_text(&utf16("{}", u16::to_be_bytes)), None);
    }
}
