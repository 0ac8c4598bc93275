"""A stand-in model endpoint that costs little CPU. It answers what a ticket's `say:WORD` marker tells it to.

`slow:5` in a ticket makes its calls five times slower. GET returns the counts so far, and resets them.
"""

import argparse
import asyncio
import json
import re
import time

SAY, SLOW, LENGTH = re.compile(rb"say:(\w+)"), re.compile(rb"slow:(\d+)"), re.compile(rb"content-length: *(\d+)", re.I)


class Endpoint:
    def __init__(self, latency, limit):
        self.latency, self.limit, self.second, self.used = latency, limit, 0, 0
        self.counts = self.blank()

    def blank(self):
        return {"served": 0, "refused": 0, "busiest_second": 0, "first": None, "last": None}

    async def reply(self, body):
        if not body:
            counts, self.counts = self.counts, self.blank()
            return 200, counts
        now, counts = time.time(), self.counts
        self.second, self.used = int(now), self.used + 1 if int(now) == self.second else 1
        counts["first"], counts["busiest_second"] = counts["first"] or now, max(counts["busiest_second"], self.used)
        if 0 < self.limit < self.used:
            counts["refused"] += 1
            return 429, {"error": {"message": "Too many requests"}}
        if self.latency:
            await asyncio.sleep(self.latency * int(slow[1] if (slow := SLOW.search(body)) else 1))
        counts["served"], counts["last"] = counts["served"] + 1, time.time()
        text = json.dumps({"decision": SAY.search(body)[1].decode(), "confidence": 0.9, "rationale": "stand-in"})
        choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
        usage = {"prompt_tokens": len(body) // 4, "completion_tokens": 20, "total_tokens": len(body) // 4 + 20}
        return 200, {
            "id": "1",
            "object": "chat.completion",
            "created": 0,
            "model": "stand-in",
            "choices": [choice],
            "usage": usage,
        }

    async def serve(self, reader, writer):
        try:
            while head := await reader.readuntil(b"\r\n\r\n"):
                status, payload = await self.reply(
                    await reader.readexactly(int(n[1]) if (n := LENGTH.search(head)) else 0)
                )
                data, wait = json.dumps(payload).encode(), b"Retry-After: 1\r\n" * (status == 429)
                writer.write(
                    b"HTTP/1.1 %d -\r\nContent-Type: application/json\r\n%bContent-Length: %d\r\n\r\n%b"
                    % (status, wait, len(data), data)
                )
        except asyncio.IncompleteReadError, ConnectionError:
            writer.close()


async def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--latency", type=float, default=0)
    parser.add_argument("--limit", type=int, default=0)
    options = parser.parse_args()
    server = await asyncio.start_server(Endpoint(options.latency, options.limit).serve, "127.0.0.1", 0, backlog=1024)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main())
