"""The server behind the studio page, whose source is in web/."""
