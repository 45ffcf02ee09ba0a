//! Facts as bytes. Only the build that wrote them reads them, so the layout is free to change.
//!
//! With serde and postcard, writing and reading facts took a fifth of the CLI's time in wasm.

use super::facts::*;
use super::record::Tokens;
use crate::buffer::Buffer;
use crate::format::draft::RowKey;
use crate::model::{Status, TaskStatus, Timestamp};
use crate::scan::ascii;

/// A digest of a few facts.
pub fn pack_all<'a>(facts: impl IntoIterator<Item = Fact<'a>>) -> Vec<u8> {
    let mut out = Buffer::default();
    facts.into_iter().for_each(|fact| fact.pack(&mut out));
    out.take()
}

/// The facts of a digest, borrowing their text from it.
pub fn unpack_all(digest: &[u8]) -> impl Iterator<Item = Fact<'_>> {
    let mut rest = digest;
    std::iter::from_fn(move || (!rest.is_empty()).then(|| Fact::unpack(&mut rest)))
}

pub trait Pack<'a> {
    fn pack(&self, out: &mut Buffer);

    /// Takes its bytes off the front. Bytes that `pack` did not write give some value, never a panic.
    fn unpack(bytes: &mut &'a [u8]) -> Self;
}

impl Pack<'_> for u8 {
    #[inline(always)]
    fn pack(&self, out: &mut Buffer) {
        out.push(*self);
    }

    #[inline(always)]
    fn unpack(bytes: &mut &[u8]) -> Self {
        bytes.split_off_first().copied().unwrap_or(0)
    }
}

/// A length and that many bytes, which takes no loop, and suits a hash as well as a count.
impl Pack<'_> for u64 {
    #[inline(never)]
    fn pack(&self, out: &mut Buffer) {
        let length = 8 - self.leading_zeros() as usize / 8;
        out.fill::<9>(|[first, rest @ ..]| {
            (*first, *rest) = (length as u8, self.to_le_bytes());
            1 + length
        });
    }

    #[inline(never)]
    fn unpack(bytes: &mut &[u8]) -> Self {
        if let Some(&[length @ ..=8, ref word @ ..]) = bytes.first_chunk::<9>() {
            *bytes = &bytes[1 + usize::from(length)..];
            let unused = u64::MAX << (4 * length) << (4 * length);
            return u64::from_le_bytes(*word) & !unused;
        }
        let length = u8::unpack(bytes).into();
        bytes.split_off(..length).unwrap_or_default().iter().rfold(0, |number, &byte| number << 8 | u64::from(byte))
    }
}

impl<'a> Pack<'a> for &'a str {
    #[inline(never)]
    fn pack(&self, out: &mut Buffer) {
        out.push(self.len().min(255) as u8);
        if self.len() >= 255 {
            (self.len() as u64).pack(out);
        }
        if !self.is_empty() {
            out.extend(self.as_bytes());
        }
    }

    #[inline(never)]
    fn unpack(bytes: &mut &'a [u8]) -> Self {
        let length = match u8::unpack(bytes) {
            0 => return "",
            255 => u64::unpack(bytes) as usize,
            length => length.into(),
        };
        let Some((text, rest)) = bytes.split_at_checked(length) else { return "" };
        *bytes = rest;
        ascii(text).or_else(|| str::from_utf8(text).ok()).unwrap_or_default()
    }
}

impl<'a, T: Pack<'a>> Pack<'a> for Option<T> {
    #[inline(always)]
    fn pack(&self, out: &mut Buffer) {
        self.is_some().pack(out);
        if let Some(value) = self {
            value.pack(out);
        }
    }

    #[inline(always)]
    fn unpack(bytes: &mut &'a [u8]) -> Self {
        if bool::unpack(bytes) { Some(T::unpack(bytes)) } else { None }
    }
}

impl<'a> Pack<'a> for (&'a str, &'a str) {
    fn pack(&self, out: &mut Buffer) {
        self.0.pack(out);
        self.1.pack(out);
    }

    fn unpack(bytes: &mut &'a [u8]) -> Self {
        (Pack::unpack(bytes), Pack::unpack(bytes))
    }
}

/// Packs a type as another, given the way there and the way back.
macro_rules! pack_as {
    ($($name:ty => $stored:ty, $there:expr, $back:expr;)*) => {$(
        impl Pack<'_> for $name {
            #[inline(always)]
            fn pack(&self, out: &mut Buffer) {
                <$stored>::pack(&$there(*self), out);
            }

            #[inline(always)]
            fn unpack(bytes: &mut &[u8]) -> Self {
                $back(<$stored>::unpack(bytes))
            }
        }
    )*};
}

pack_as! {
    bool => u8, u8::from, |byte| byte != 0;
    f64 => u64, f64::to_bits, f64::from_bits;
    RowKey => u64, |key: RowKey| key.0, RowKey;
    Timestamp => u64, |time: Timestamp| time.millis() as u64, |ms| Timestamp::from_millis(ms as i64).unwrap_or_default();
}

/// Does not compile if a field is left out.
macro_rules! pack_structs {
    ($($name:ty { $($field:ident),* })*) => {$(
        impl<'a> Pack<'a> for $name {
            #[inline(always)]
            fn pack(&self, out: &mut Buffer) {
                $(self.$field.pack(out);)*
            }

            #[inline(always)]
            fn unpack(bytes: &mut &'a [u8]) -> Self {
                Self { $($field: Pack::unpack(bytes)),* }
            }
        }
    )*};
}

pack_structs! {
    Tokens { input, output, cache_read, cache_write, hour_cache_write }
    Header<'a> { key, uuid, parent, at, copy, first_session, via }
    Response<'a> {
        id, has_request_id, model, tokens, context_tokens, web_searches, is_fast, is_regional, stop, output_bytes
    }
    Dispatch<'a> { subagent_type, description, prompt, prompt_hash, name, team, model, resume }
    CallResult<'a> { call, ending, error, agent, agent_in_text, made, model, output_tokens }
    Prompt<'a> { text, hash, is_from_teammate }
    Word<'a> { agent, call, teammate, status, text }
    Origin<'a> { cwd, branch, version, team, teammate }
    Meta<'a> { subagent_type, description, call, parent, name, team, model, phase, skill, is_teammate }
    Hook<'a> { session, agent, subagent_type, transcript_path, is_stop, at, model, window_tokens }
}

/// Does not compile if a variant or a field is left out. The last name stands for an unknown tag.
macro_rules! pack_enums {
    ($($name:ty { $($variant:ident $(($inner:ident))? $({ $($field:ident),* })?),* } else $fallback:ident)*) => {$(
        const _: () = {
            enum Tag { $($variant),* }

            impl<'a> Pack<'a> for $name {
                fn pack(&self, out: &mut Buffer) {
                    match self {$(
                        Self::$variant $(($inner))? $({ $($field),* })? => {
                            out.push(Tag::$variant as u8);
                            $($inner.pack(out);)?
                            $($($field.pack(out);)*)?
                        }
                    )*}
                }

                fn unpack(bytes: &mut &'a [u8]) -> Self {
                    match u8::unpack(bytes) {
                        $(tag if tag == Tag::$variant as u8 => {
                            $(let $inner = Pack::unpack(bytes);)?
                            Self::$variant $(($inner))? $({ $($field: Pack::unpack(bytes)),* })?
                        })*
                        _ => Self::$fallback,
                    }
                }
            }
        };
    )*};
}

pack_enums! {
    Copied { No, Perhaps, FromSession, Forked } else No
    Stop { Unknown, Pending, Other, EndTurn } else Unknown
    Ending { Done, Failed, Stopped, Launched, Resumed, Teammate } else Done
    Status { Completed, Failed, Interrupted, Unfinished } else Unfinished
    TaskStatus { Pending, InProgress, Completed } else Pending
    Detail<'a> {
        Dispatch(it), Skill { name, args }, ReadsSkill(it), EditsSkill(it), Message { to }, StopsTask(it), TodoList,
        Todo { subject, status }, CreatesTask { subject }, UpdatesTask { id, subject, owner, status, is_deleted }
    } else TodoList
    Fact<'a> {
        Stamp { session, agent, is_sidechain }, Record(it), Response(it), Extra { model, tokens }, Said(it),
        ApiError { text, is_final }, Call { id, name, target }, Detail(it), Result(it), Prompt(it), Interrupt(it),
        Command { name, args, is_prompt, call }, CommandOutput, Preload { skill, chars }, Body { call, folder, chars },
        Compaction { is_automatic, before, after }, TurnEnd, Window { model, tokens }, UnderSkill(it),
        SideCall { owner, model }, Word(it), ForkedSkill { agent, skill }, Origin(it), Fork, Title { rank, text, leaf },
        Offered(it), LoggedCost(it), Meta(it), WorkflowRun { id, name }, Hook(it)
    } else TurnEnd
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_texts_of_every_length_come_back_wherever_they_lie() {
        let text = "é".repeat(5) + &"a".repeat(70_000);
        let numbers = (0..64).flat_map(|bit| [1 << bit, (1 << bit) - 1]).chain([u64::MAX]);
        let texts = (0..300).chain([69_999]).flat_map(|length| [&text[..10 + length], &text[10..10 + length]]);
        let facts: Vec<_> = texts.zip(numbers.cycle()).map(|(model, tokens)| Fact::Window { model, tokens }).collect();
        for some in facts.chunks(1).chain([facts.as_slice()]) {
            let digest = pack_all(some.iter().cloned());
            assert_eq!(format!("{:?}", unpack_all(&digest).collect::<Vec<_>>()), format!("{some:?}"));
        }
    }
}
