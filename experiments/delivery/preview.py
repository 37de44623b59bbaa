from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache

from accounts.access import token_view
from experiments.delivery import snippet


@token_view
@never_cache
def script(request: HttpRequest, token: str) -> HttpResponse:
    return HttpResponse(snippet.preview_script(token), "text/javascript; charset=utf-8")
