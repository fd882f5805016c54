import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils.http import urlencode

from sentry_site.presentation.line_breaks import TypedLineBreaks

FORM = {"reason": "One\r\n\r\nTwo", "names": ["a\r\nb", "c"]}


@pytest.mark.parametrize("with_file", [True, False])
def test_every_form_gets_line_breaks_as_they_were_typed_and_a_file_as_it_was_sent(rf, with_file):
    if with_file:
        request = rf.post("/", FORM | {"file": SimpleUploadedFile("rows.csv", b"a\r\nb")})
    else:
        request = rf.post("/", urlencode(FORM, doseq=True), "application/x-www-form-urlencoded")
    TypedLineBreaks(None).process_view(request)
    assert dict(request.POST.lists()) == {"reason": ["One\n\nTwo"], "names": ["a\nb", "c"]}
    assert [file.read() for file in request.FILES.values()] == ([b"a\r\nb"] if with_file else [])
