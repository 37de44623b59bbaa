import json

import pytest
from django.test import Client


class Api:
    """Calls the Django half of the API with one key."""

    def __init__(self, key):
        self.client = Client(headers={"Authorization": f"Bearer {key}"})

    def send(self, method, path, body=None, content_type="application/json", **options):
        data = body if isinstance(body, str | bytes) else "" if body is None else json.dumps(body)
        return self.client.generic(method, f"/api/v1/{path}", data, content_type, **options)

    def get(self, path, **options):
        return self.send("GET", path, **options)

    def post(self, path, body=None, **options):
        return self.send("POST", path, body, **options)

    def patch(self, path, body):
        return self.send("PATCH", path, body)

    def delete(self, path):
        return self.send("DELETE", path)

    def create(self, key="hero", *, start=False, **fields):
        body = {"name": "Hero", "goal": "signup", "variants": [{"key": "a"}, {"key": "b"}]}
        response = self.post("experiments", {"key": key, **body, **fields})
        assert response.status_code == 201, response.content
        return (self.post(f"experiments/{key}/start") if start else response).json()


@pytest.fixture
def api_with():
    return Api


@pytest.fixture
def api(secret_key):
    return Api(secret_key)


@pytest.fixture
def refusal():
    """The status, field and message of a response with one error."""

    def read(response):
        (error,) = response.json()["errors"]
        return response.status_code, error["field"], error["message"]

    return read
