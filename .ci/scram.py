"""Prints PostgreSQL's SCRAM verifier of a password, with so few rounds that logging in is quick."""

import hashlib
import hmac
import os
import sys
from base64 import b64encode

ROUNDS = 2

salt = os.urandom(16)
salted = hashlib.pbkdf2_hmac("sha256", sys.argv[1].encode(), salt, ROUNDS)
stored_key = hashlib.sha256(hmac.digest(salted, b"Client Key", "sha256")).digest()
server_key = hmac.digest(salted, b"Server Key", "sha256")
parts = [b64encode(part).decode() for part in (salt, stored_key, server_key)]
print(f"SCRAM-SHA-256${ROUNDS}:{parts[0]}${parts[1]}:{parts[2]}")
