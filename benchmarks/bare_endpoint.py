"""The least that an endpoint can do on the same framework, server and driver: commit one insert."""

import asyncio
import os
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import uvicorn
from fastapi import FastAPI, Request

app, threads, own = FastAPI(), ThreadPoolExecutor(16), threading.local()


def insert(body):
    if not hasattr(own, "connection"):
        own.connection = psycopg.connect(os.environ["STORE"], autocommit=True)
    own.connection.execute("INSERT INTO bare VALUES (%s)", [body])


@app.post("/v1/route")
async def route(request: Request):
    await asyncio.get_running_loop().run_in_executor(threads, insert, await request.body())
    return {"execute": True}


if __name__ == "__main__":
    with psycopg.connect(os.environ["STORE"]) as connection:
        connection.execute("CREATE TABLE bare (body bytea)")
    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False)).run([listener])
