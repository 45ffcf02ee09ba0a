//! Tells from a file's raw bytes that it cannot hold a text.
//!
//! Quotes, slashes and white space have many spellings in JSON, and more in JSON that is logged inside a string. So
//! only one word of the text is looked for, or else one letter that is not ASCII, in each way that it can be spelled.

use memchr::memmem::Finder;

/// A shorter word is in nearly every file, so a letter that is not ASCII says more.
const MIN_WORD_BYTES: usize = 4;

/// How an escaped ASCII letter or digit begins. No writer needs such escapes, but JSON allows them.
const ASCII_ESCAPE: &str = "\\u00";
const ESCAPE_BYTES: usize = 6;

pub struct Prefilter {
    /// With ASCII letters in lower case.
    spellings: Vec<Finder<'static>>,
    /// The characters of the word, if one is looked for.
    letters: Vec<u8>,
    escapes: Finder<'static>,
    /// The end of what came before, since a match may span chunks.
    tail: Vec<u8>,
    tail_bytes: usize,
}

impl Prefilter {
    /// `query` is in lower case. `None` if it has nothing to go by.
    pub fn new(query: &str) -> Option<Self> {
        let word = query.split(|c: char| !c.is_ascii_alphanumeric()).max_by_key(|word| word.len())?;
        let letter = query.chars().find(|c| !c.is_ascii() && c.is_alphanumeric());
        let (spellings, letters) = match letter {
            Some(letter) if word.len() < MIN_WORD_BYTES => (spellings_of(letter), Vec::new()),
            _ if word.is_empty() => return None,
            _ => (vec![word.to_owned()], word.as_bytes().to_vec()),
        };
        Some(Prefilter {
            spellings: spellings.iter().map(|spelling| Finder::new(spelling).into_owned()).collect(),
            letters,
            escapes: Finder::new(ASCII_ESCAPE),
            tail: Vec::new(),
            tail_bytes: word.len().max(ESCAPE_BYTES),
        })
    }

    /// Takes the next chunk. False if neither it nor its seam with the last one can hold the text.
    pub fn may_match(&mut self, chunk: &[u8]) -> bool {
        let mut text = std::mem::take(&mut self.tail);
        text.extend(chunk.iter().map(u8::to_ascii_lowercase));
        let is_wanted_letter = |at: usize| {
            let digits = text.get(at + ASCII_ESCAPE.len()..at + ESCAPE_BYTES).and_then(|it| str::from_utf8(it).ok());
            let byte = digits.and_then(|digits| u8::from_str_radix(digits, 16).ok());
            byte.is_some_and(|byte| self.letters.contains(&byte.to_ascii_lowercase()))
        };
        self.tail = text[text.len().saturating_sub(self.tail_bytes)..].to_vec();
        // A NUL is UTF-16, or damage whose repair joins the text around it.
        self.spellings.iter().any(|spelling| spelling.find(&text).is_some())
            || self.escapes.find_iter(&text).any(is_wanted_letter)
            || memchr::memchr(0, chunk).is_some()
    }
}

/// In either case, as itself and as the start of its escape.
fn spellings_of(letter: char) -> Vec<String> {
    let spell = |letter: char| [letter.to_string(), format!("\\u{:04x}", letter.encode_utf16(&mut [0; 2])[0])];
    std::iter::once(letter).chain(letter.to_uppercase().filter(|upper| !upper.is_ascii())).flat_map(spell).collect()
}
