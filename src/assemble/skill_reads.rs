//! Skills that are loaded by reading their file, which looks the same in every agent program.

use crate::format::{file_name, without_suffix};

const PRINTERS: [&str; 10] = ["cat", "head", "tail", "sed", "nl", "less", "more", "bat", "type", "Get-Content"];

/// The skill whose `SKILL.md` this is.
pub fn skill_of_path(path: &str) -> Option<&str> {
    let folder = without_suffix(path, "SKILL.md")?.strip_suffix(['/', '\\'])?;
    folder.rsplit(['/', '\\']).next().filter(|name| is_name(name))
}

/// The skills that a shell command prints: `openskills read a,b` or `cat …/a/SKILL.md`.
pub fn skills_of_command(command: &str) -> Vec<&str> {
    let mut skills = Vec::new();
    for step in command.split([';', '|', '&', '\n']) {
        // What follows `>` is written, not read.
        let read = step.split('>').next().unwrap_or(step);
        let words: Vec<_> = read.split_whitespace().map(|word| word.trim_matches(['"', '\''])).collect();
        let program = words.iter().position(|word| !matches!(*word, "npx" | "-y" | "bash" | "sh" | "-c" | "-lc"));
        match program.map_or(&[][..], |at| &words[at..]) {
            ["openskills", "read", names @ ..] => {
                skills.extend(names.iter().flat_map(|names| names.split(',')).filter(|name| is_name(name)));
            }
            ["sed", options @ ..] if options.iter().any(|it| it.starts_with("-i") || it.starts_with("--in-place")) => {}
            [program, paths @ ..]
                if PRINTERS.iter().any(|printer| printer.eq_ignore_ascii_case(file_name(program))) =>
            {
                skills.extend(paths.iter().filter_map(|path| skill_of_path(path)));
            }
            _ => {}
        }
    }
    skills
}

/// Not a flag, a glob, a variable, `.` or the `2` of `2>&1`.
fn is_name(name: &str) -> bool {
    name.contains(char::is_alphabetic) && !name.starts_with('-') && !name.contains(['*', '$', '?', '<', '{'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_skills_a_command_reads() {
        for (command, expected) in [
            ("openskills read pdf", &["pdf"][..]),
            ("cd /w && npx openskills read pdf,xlsx 2>&1 | head", &["pdf", "xlsx"]),
            ("cat '.agent/skills/table-maker/SKILL.md'", &["table-maker"]),
            ("sed '1,200p' skills/pdf/SKILL.md; nl -ba skills/xlsx/SKILL.md", &["pdf", "xlsx"]),
            (r"Get-Content -Raw C:\skills\pdf\SKILL.md", &["pdf"]),
            ("sed -i s/a/b/ skills/pdf/SKILL.md", &[]),
            ("cat > skills/new/SKILL.md <<EOF", &[]),
            ("cat skills/*/SKILL.md", &[]),
            ("git add skills/pdf/SKILL.md", &[]),
            ("echo openskills read pdf", &[]),
        ] {
            assert_eq!(skills_of_command(command), expected, "{command}");
        }
        assert_eq!(skill_of_path(r"C:\shop\.claude\skills\money\SKILL.md"), Some("money"));
        assert_eq!(skill_of_path("docs/MY-SKILL.md"), None);
    }
}
