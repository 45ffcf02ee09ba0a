//! The XML-like tags with which programs mark the parts of a prompt. The text between them is not escaped.

use crate::format::StartPart;

/// What a list of skills in a system prompt is reported as.
pub const SKILL_LISTING: StartPart =
    StartPart::new("skill_listing", "the list of skills", "Remove the skills that you do not use.");

/// `<name key="value">inside</name>`.
pub struct Element<'a> {
    /// With its tags.
    pub whole: &'a str,
    pub inside: &'a str,
    attributes: &'a str,
}

impl<'a> Element<'a> {
    /// Empty if it has none of that name.
    pub fn attribute(&self, key: &str) -> &'a str {
        let value = self.attributes.split_once(&format!(" {key}=\"")).and_then(|(_, rest)| rest.split_once('"'));
        value.map_or("", |(value, _)| value)
    }
}

/// Each element of this name that is closed, in order.
pub fn elements<'a>(text: &'a str, name: &str) -> Vec<Element<'a>> {
    let (opening, closing) = (format!("<{name}"), format!("</{name}>"));
    let (mut found, mut rest) = (Vec::new(), text);
    while let Some(start) = rest.find(&opening) {
        let from_tag = &rest[start..];
        rest = &from_tag[opening.len()..];
        if !rest.starts_with(['>', ' ']) {
            continue;
        }
        let Some((attributes, content)) = rest.split_once('>') else { break };
        let Some((inside, after)) = content.split_once(&closing) else { break };
        found.push(Element { whole: &from_tag[..from_tag.len() - after.len()], inside, attributes });
        rest = after;
    }
    found
}

/// The names in a list of skills as the Agent Skills standard writes it: `<skill><name>pdf</name>…</skill>`.
pub fn listed_skills(listing: &str) -> Vec<&str> {
    let names = elements(listing, "skill").into_iter().filter_map(|it| elements(it.inside, "name").into_iter().next());
    names.map(|name| name.inside.trim()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_closed_elements_of_exactly_that_name() {
        let text = r#"<skills><skill name="a" path="/b">one</skill> <skill>two</skill><skill>cut"#;
        let found: Vec<_> = elements(text, "skill").iter().map(|it| (it.attribute("path"), it.inside)).collect();
        assert_eq!(found, [("/b", "one"), ("", "two")]);
        assert_eq!(elements(text, "skill")[1].whole, "<skill>two</skill>");
    }
}
