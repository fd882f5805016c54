"""A form is acted on once. Sent again, by a double click or a reload, it gets the first answer back.

A browser drops the answer to the first of two clicks, so the second must be able to show a new key or password. The
receipt is encrypted with the form's random token, which only that browser holds.
"""

from base64 import urlsafe_b64encode
from datetime import timedelta
from hashlib import sha256

import msgspec
from cryptography.fernet import Fernet
from django.utils import timezone

from sentry_site.accounts.access import UserRequest
from sentry_site.models import FormReceipt

TOKEN, COPIED = "form_token", "copied"
SECRET_IS_SHOWN_FOR = timedelta(minutes=10)
KEPT_FOR = timedelta(days=7)


class Answer(msgspec.Struct, frozen=True):
    message: str
    onward: str
    secret: str | None = None
    secret_withheld: bool = False

    def without_secret(self) -> "Answer":
        return Answer(self.message, self.onward, None, self.secret_withheld or self.secret is not None)


class Receipt:
    def __init__(self, request: UserRequest) -> None:
        self.token = request.POST.get(COPIED) or _token_of(request)
        key = sha256(f"{self.token}:{request.user.pk}:{request.path}".encode()).digest()
        self.id, self.cipher = sha256(key).hexdigest(), Fernet(urlsafe_b64encode(key))

    def answer(self) -> Answer | None:
        """What this form was answered before, if it has been acted on."""
        if not self.token or (stored := FormReceipt.objects.filter(id=self.id).first()) is None:
            return None
        answer = msgspec.json.decode(self.cipher.decrypt(stored.sealed), type=Answer)
        return answer if timezone.now() - stored.at < SECRET_IS_SHOWN_FOR else answer.without_secret()

    def keep(self, answer: Answer) -> None:
        if self.token:
            sealed = self.cipher.encrypt(msgspec.json.encode(answer)).decode()
            FormReceipt(id=self.id, at=timezone.now(), sealed=sealed).save()
            FormReceipt.objects.filter(at__lt=timezone.now() - KEPT_FOR).delete()


def _token_of(request: UserRequest) -> str:
    """A form that the Back button brought up and that was then changed is another form."""
    if not request.POST.get(TOKEN):
        return ""
    content = {name: values for name, values in request.POST.lists() if name != "csrfmiddlewaretoken"}
    return sha256(msgspec.json.encode(content, order="sorted")).hexdigest()
