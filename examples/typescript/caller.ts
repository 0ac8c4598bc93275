// A caller that runs its own team and its own actions, and asks Secondchair first. Node.js 26 runs it as it is:
//
//   SECONDCHAIR_API_TOKEN=... node caller.ts '{"ticket": {...}, "version": "...", "proposal": {...}}'

type Action = { tool: string; arguments: Record<string, unknown> };
type Proposal = { decision: string | null; confidence?: number; model?: string; actions?: Action[] };
type RouteRequest = { ticket: Record<string, unknown>; version: string; proposal: Proposal };
type Answer = { execute: boolean; code: string; reason: string; ticket_id: string | null };

const service = process.env.SECONDCHAIR_URL ?? "http://127.0.0.1:8400";

async function post<T>(path: string, body: unknown): Promise<T> {
  const response = await fetch(new URL(path, service), {
    method: "POST",
    headers: { authorization: `Bearer ${process.env.SECONDCHAIR_API_TOKEN}`, "content-type": "application/json" },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(10_000),
  });
  if (!response.ok) throw new Error(`${path} answered ${response.status}: ${await response.text()}`);
  return (await response.json()) as T;
}

// Your own refund, reply or the like goes here.
async function carryOut(action: Action): Promise<void> {
  console.log(`Carrying out ${action.tool} with ${JSON.stringify(action.arguments)}`);
}

async function handle(request: RouteRequest): Promise<string> {
  let answer: Answer;
  try {
    answer = await post<Answer>("/v1/route", request);
  } catch (error) {
    return `To a person: ${error}`;
  }
  if (answer.code === "already_routed") return `Already routed: ${answer.reason}`;
  if (!answer.execute) return `To a person: ${answer.reason}`;

  try {
    for (const action of request.proposal.actions ?? []) await carryOut(action);
  } catch (error) {
    await post("/v1/done", { ticket_id: answer.ticket_id, ok: false, error: String(error) });
    return `To a person, who must check what was done: ${error}`;
  }
  await post("/v1/done", { ticket_id: answer.ticket_id, ok: true });
  return `Executed: ${request.proposal.decision}`;
}

console.log(await handle(JSON.parse(process.argv[2])));
