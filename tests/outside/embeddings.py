"""Serves all-MiniLM-L6-v2 on loopback, with OpenAI's route for embeddings: embeddings.py FOLDER PORT"""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy
import onnxruntime
from tokenizers import Tokenizer

folder, port = sys.argv[1:]
tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json").compile()
model = onnxruntime.InferenceSession(f"{folder}/onnx/model.onnx")


def embed(text):
    ids = numpy.array([tokenizer.encode(text, padding=None).ids], dtype=numpy.int64)
    inputs = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
    return model.run(None, inputs)[0][0].mean(axis=0).tolist()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        if self.path != "/v1/embeddings":
            self.send_error(404)
            return
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        data = [
            {"object": "embedding", "index": index, "embedding": embed(text)}
            for index, text in enumerate(request["input"])
        ]
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"object": "list", "model": request["model"], "data": data}).encode())

    def log_message(self, *_):
        pass


server = HTTPServer(("127.0.0.1", int(port)), Handler)
print("Listening", flush=True)
server.serve_forever()
