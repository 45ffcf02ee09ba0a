//! The `claude_code` backend logs a result that is a list of blocks as Python prints it:
//! `[{'type': 'text', 'text': 'It\'s "done".'}]`.

/// The texts of the blocks, a line apart. `None` if this is no such list, or if it has no text.
pub fn text_of_blocks(printed: &str) -> Option<String> {
    let mut rest = Some(printed).filter(|it| it.starts_with("[{'type': ") || it.starts_with("[{'text': "))?;
    let mut texts = Vec::new();
    while let Some((_, value)) = rest.split_once("'text': ") {
        let mut characters = value.chars();
        texts.push(read_string(&mut characters)?);
        rest = characters.as_str();
    }
    (!texts.is_empty()).then(|| texts.join("\n"))
}

/// From its opening quote to its closing one, or to where it was cut.
fn read_string(characters: &mut std::str::Chars) -> Option<String> {
    let quote = characters.next().filter(|quote| matches!(quote, '\'' | '"'))?;
    let mut text = String::new();
    while let Some(character) = characters.next().filter(|character| *character != quote) {
        text.extend(if character == '\\' { read_escape(characters) } else { Some(character) });
    }
    Some(text)
}

fn read_escape(characters: &mut std::str::Chars) -> Option<char> {
    let digits = match characters.next()? {
        'n' => return Some('\n'),
        'r' => return Some('\r'),
        't' => return Some('\t'),
        'x' => 2,
        'u' => 4,
        'U' => 8,
        itself => return Some(itself),
    };
    char::from_u32(u32::from_str_radix(&characters.take(digits).collect::<String>(), 16).ok()?)
}
