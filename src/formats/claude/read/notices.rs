//! What a parent is told of its agents: task notifications, and the messages of teammates.

use super::facts::{Fact, StatusNotice, end_status};
use super::failures;
use super::user_text::{excerpt, tag};
use crate::model::Status;
use crate::scan::{Cursor, Json};

/// Shell jobs and workflows use the same wrapper, so this is no proof of an agent.
pub fn notifications(text: &str, emit: &mut dyn FnMut(Fact)) {
    let mut rest = text;
    while let Some((_, inside)) = rest.split_once("<task-notification>") {
        let (notification, after) = inside.split_once("</task-notification>").unwrap_or((inside, ""));
        let (head, report) = notification.split_once("<result>").unwrap_or((notification, ""));
        let field = |name| tag(head, name).unwrap_or_default();
        if let Some(status) = end_status(field("status").as_bytes()) {
            let (summary, report) = (field("summary"), report.split("</result>").next().unwrap_or(report).trim());
            let (status, text, is_suspected) = match status {
                Status::Completed if failures::is_error(summary) || failures::is_turn_limit(summary) => {
                    (Status::Failed, summary, false)
                }
                Status::Completed if report.len() <= failures::MAX_BYTES && failures::is_error(report) => {
                    (Status::Failed, report, true)
                }
                Status::Completed => (status, "", false),
                _ => (status, summary, false),
            };
            let [agent, call, text] = [field("task-id"), field("tool-use-id"), text].map(excerpt);
            emit(Fact::StatusNotice(StatusNotice { agent, call, status, text, is_suspected, teammate: "" }));
        }
        rest = after;
    }
}

/// Each sender and its message.
pub fn teammate_messages(text: &str) -> Vec<(&str, &str)> {
    fn unwrap(message: &str) -> (&str, &str) {
        let (attributes, rest) = message.split_once("\">").or_else(|| message.split_once('>')).unwrap_or_default();
        let sender = attributes.split_once("teammate_id=\"").and_then(|(_, rest)| rest.split('"').next());
        (sender.unwrap_or_default(), rest.rsplit_once("</teammate-message>").map_or(rest, |(inside, _)| inside).trim())
    }
    text.split("<teammate-message").skip(1).map(unwrap).collect()
}

pub fn teammate_notices(text: &str, emit: &mut dyn FnMut(Fact)) {
    for (sender, inside) in teammate_messages(text) {
        let [kind, reason, failure] = Cursor::new(inside.as_bytes()).words(["type", "idleReason", "failureReason"]);
        if matches!(kind.raw(), b"idle_notification" | b"shutdown_approved") {
            let status = match reason.raw() {
                b"interrupted" => Status::Interrupted,
                reason => end_status(reason).unwrap_or(Status::Completed),
            };
            emit(Fact::StatusNotice(StatusNotice {
                teammate: excerpt(sender),
                status,
                text: excerpt(&failure.decode()),
                ..StatusNotice::default()
            }));
        }
    }
}
