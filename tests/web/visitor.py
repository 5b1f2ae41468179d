"""Uses the page over HTTP as a browser would, with cookies and the form's token."""

import re
from html import unescape
from http.cookiejar import CookieJar
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener


class Reply:
    def __init__(self, response):
        with response:
            self.status, self.headers, self.url = response.status, response.headers, response.url
            self.html = response.read().decode()

    @property
    def text(self):
        return text_of(self.html)

    @property
    def token(self):
        return re.search(r'name="token" value="([^"]+)"', self.html)[1]


def text_of(html):
    return " ".join(unescape(re.sub(r"<style>.*?</style>|<[^>]+>", " ", html, flags=re.S)).split())


class Visitor:
    def __init__(self, url):
        self.url, self.cookies = url, CookieJar()
        self._opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(self.cookies))

    def get(self, path, headers=None, data=None):
        try:
            return Reply(self._opener.open(Request(self.url + path, data, headers or {})))
        except HTTPError as error:
            return Reply(error)

    def post(self, path, headers=None, **fields):
        fields = fields if "token" in fields else {"token": self.get("/answers").token, **fields}
        return self.get(path, headers, urlencode(fields).encode())

    def answer(self, command, **fields):
        return self.post("/answers", command=command, **fields)

    def sign_in(self, password):
        return self.post("/sign-in", password=password)
