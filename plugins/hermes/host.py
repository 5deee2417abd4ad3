"""What the plugin reads from Hermes' own modules, since its hooks do not pass it."""

from __future__ import annotations

import logging
import os
import re
import threading
from collections.abc import Callable

# Takes the call and the reasons. Gives `once`, `task`, `no`, or None for silence.
Ask = Callable[[str, str], "str | None"]

ANSWERS = {"once": "once", "session": "task", "always": "task", "deny": "no"}
TASK_ID = re.compile(r"\b(?:proc|deleg)_[0-9a-f]{8,32}\b")

log = logging.getLogger(__name__)


def text_of(message: object) -> str:
    if isinstance(message, list):
        return "\n".join(part.get("text", "") for part in message if isinstance(part, dict))
    return str(message or "")


def tasks_in(history: list[dict[str, object]]) -> list[str]:
    """The ids of the background processes and delegations that a conversation's tools have named."""
    results = (text_of(message.get("content")) for message in history if message.get("role") == "tool")
    return sorted({task for text in results for task in TASK_ID.findall(text)})


def sender() -> str:
    """Of this message. The hook's `sender_id` is of whoever began the conversation, which several may share."""
    from gateway.session_context import get_session_env

    return get_session_env("HERMES_SESSION_USER_ID")


def person(platform: str, sender: str) -> str:
    """WhatsApp gives one person several addresses, of which Hermes knows the phone number."""
    if platform != "whatsapp":
        return sender
    from gateway.whatsapp_identity import canonical_whatsapp_identifier

    return canonical_whatsapp_identifier(sender)


def chat() -> str:
    """The service that this turn came from. It is empty at a terminal."""
    from gateway.session_context import get_session_env

    return get_session_env("HERMES_SESSION_PLATFORM")


def folder(task_id: str | None) -> str:
    """Where relative paths start. It follows the terminal's `cd`."""
    from tools.file_tools import _resolve_base_dir

    return str(_resolve_base_dir(task_id or "default"))


def is_reviewing() -> bool:
    """After a turn, Hermes may go over it in the background to update its memory and skills."""
    return threading.current_thread().name == "bg-review"


def job(session_id: str) -> dict[str, object] | None:
    """The schedule behind a session named `cron_JOB_DATE_TIME`."""
    from cron.jobs import get_job

    found = get_job(session_id.removeprefix("cron_").rsplit("_", 2)[0])
    if not found:
        return None
    return {"prompt": found.get("prompt") or "", "collects": bool(found.get("script") or found.get("context_from"))}


def way_to_ask() -> Ask | None:
    """Hermes' own approval prompt, in the chat or the terminal, if there is one.

    A hook's `approve` will not do: `--yolo`, `cron_mode` and an earlier "always" each answer it with nobody asked.
    """
    try:
        from agent.redact import redact_sensitive_text
        from tools.approval import (
            _await_gateway_decision,
            _gateway_notify_cbs,
            get_current_session_key,
            prompt_dangerous_approval,
        )
        from tools.terminal_tool import _get_approval_callback
    except ImportError:
        log.warning("This version of Hermes cannot show Glovebox's questions, so they go to `glovebox pending`.")
        return None
    session = get_current_session_key()
    notify = _gateway_notify_cbs.get(session)

    def in_chat(call: str, reasons: str) -> str | None:
        question = {
            "command": redact_sensitive_text(call),
            "description": reasons,
            "pattern_key": "glovebox",
            "pattern_keys": ["glovebox"],
            "allow_permanent": False,
        }
        return ANSWERS.get(_await_gateway_decision(session, notify, question, surface="gateway").get("choice"))

    def in_terminal(call: str, reasons: str) -> str | None:
        choice = prompt_dangerous_approval(
            call,
            reasons,
            allow_permanent=False,
            approval_callback=_get_approval_callback(),
        )
        return ANSWERS.get(choice)

    if notify:
        return in_chat
    # A sub-agent's thread has a callback too, which answers by a setting.
    is_own_prompt = getattr(_get_approval_callback(), "__module__", "cli") != "tools.delegate_tool"
    return in_terminal if os.environ.get("HERMES_INTERACTIVE") and is_own_prompt else None
