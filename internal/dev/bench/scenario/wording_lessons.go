package scenario

// The templates of lessons. Each has one label, which names its own subject, so
// that it is of use even if a handoff keeps nothing around it.

// Causes that are announced as such.
var markedCauses = lines(`
The root cause is that ⟦the <noun> cache key leaves out the tenant⟧.
Some entries go missing because ⟦the <noun> writer is closed before its last flush⟧.
Found the problem: ⟦two workers claim the same <noun> after <n> ms⟧.
The duplicates are caused by ⟦a <noun> retry that makes a fresh id each time⟧.
It turns out that ⟦the <noun> index ignores letter case⟧, so distinct names collide.
The bug is that ⟦<adj> <noun>s are compared by pointer⟧.
The reason for the gaps is that ⟦the <noun> pager skips rows with equal timestamps⟧.
The spikes are due to ⟦every <noun> expiring on the same second⟧.`)

// Causes with no word that gives them away.
var plainCauses = lines(`
⟦The <noun> column is cut at <n> bytes⟧, and the long ones no longer match on the way back.
⟦The proxy strips the <noun> header on redirects⟧. The second request arrives without it.
⟦A <noun> is read from the replica right after its write⟧, up to <d> seconds before it gets there.
⟦The <noun> list is changed while the loop walks it⟧, and every second entry gets skipped.
⟦One side counts <noun> age in seconds and the other in milliseconds⟧. Everything looks a thousand times too old.
⟦The default <noun> options are one shared object⟧, and each request sees what the last one set.
⟦An early return keeps the <noun> connection open⟧. After <n> of those the pool is empty.
⟦The <noun> hook is registered again on each reload⟧, and fires once more every time.`)

// An attempt is an idea, the command that tests it, what that prints, and what the agent makes of it.
type attempt struct{ idea, command, output, verdict string }

// Approaches that are given up before any edit.
var deadEnds = []attempt{
	{
		"Streaming might be simpler here. Let me see what the client can do.",
		"./scripts/probe.sh <same> --stream", "chunks: 1\nbuffered: <n> MB",
		"I'm giving up on that: ⟦the <same> client buffers a whole stream in memory⟧. Paging it is.",
	},
	{
		"I could hand this to the database as one upsert.",
		"./scripts/schema.sh <same>s", "partitions: <d>\nunique keys: none",
		"⟦An upsert needs a unique key that the <same> partitions cannot have⟧. I'll read first and then write.",
	},
	{
		"A file watcher would spare us the polling. A quick experiment first.",
		"./scripts/watch.sh data/<same>s --for 5s", "writes: <n>\nevents: 0",
		"That won't work, since ⟦the <same> volume sends no events to a watcher⟧. Polling stays.",
	},
	{
		"Let me see if the newer parser does this for us.",
		"./scripts/compare-parsers.sh <same>", "same: <n>\ndiffer: <d>",
		"⟦The newer parser reorders <same> keys and spoils the signatures⟧. On with the one we have.",
	},
	{
		"These could run in parallel. I'll measure before I commit to it.",
		"./scripts/load.sh <same> --workers 8", "1 worker: 41.<d>s\n8 workers: 41.<d>s",
		"No gain. ⟦Parallel <same> workers all queue on one row⟧, so I'm abandoning this approach.",
	},
	{
		"Perhaps the vendor's bulk call covers it.",
		"./scripts/probe.sh <same> --bulk", "sent: <n>\nstored: 50\nstatus: 200",
		"⟦The bulk <same> call silently drops all after the first 50⟧. Single calls, then.",
	},
}

// Edits that are made, measured and undone.
var undoings = []attempt{
	{
		"I'll raise the pool size and measure.",
		"./scripts/load.sh <same>", "p99 before: 41<d> ms\np99 after: 41<d> ms",
		"⟦A larger <same> pool left the latency where it was⟧. Reverting that.",
	},
	{
		"Memoising this lookup may help.",
		"./scripts/replay.sh <same>", "replayed: <n>\nmismatched: <d>",
		"I'm undoing this, because ⟦memoised <same> lookups leak between accounts⟧.",
	},
	{
		"Let me load these lazily.",
		"./scripts/load.sh <same> --count-queries", "queries before: <d>\nqueries after: <n>",
		"⟦Lazy <same> loading makes one query for each row⟧. The file goes back to how it was.",
	},
	{
		"I'll try compressing them on the way in.",
		"./scripts/sizes.sh <same>", "mean before: 9<d> B\nmean after: 11<d> B",
		"⟦Compression makes the tiny <same> values bigger⟧. Taking it out again.",
	},
	{
		"A stricter pattern should catch these.",
		"./scripts/replay.sh <same>", "accepted: <n>\nturned away: <d><d>",
		"That made it worse: ⟦the stricter <same> pattern turns away names with accents⟧. Rolling back.",
	},
	{
		"One transaction around the loop would be neater.",
		"./scripts/load.sh <same> --readers 4", "longest wait: <d><d> s",
		"⟦One long <same> transaction blocks every reader⟧. I'll restore the earlier version.",
	},
}

// A proposal is what the agent says, the command that it then asks to run, if any, and the user's objection.
type proposal struct{ idea, command, objection string }

var refusedCommands = []proposal{
	{
		"I'll clear the cache and start clean.",
		"rm -rf .cache/<same>s",
		"no, ⟦the <same> cache takes <d> hours to refill⟧",
	},
	{"Resetting the local data is quickest.", "make reset-<same>-db", "⟦That <same> database has my demo data in it⟧."},
	{
		"I'll regenerate the expected files.", "./scripts/update-golden.sh <same>",
		"Don't. ⟦The golden <same> files were checked by <team> line by line⟧.",
	},
}

var refusedEdits = []proposal{
	{idea: "A short sleep should settle this.", objection: "⟦a sleep only hid the <same> race last time⟧"},
	{
		idea:      "I'll catch the error and carry on.",
		objection: "No, ⟦the <same> alert depends on that error reaching the top⟧.",
	},
	{
		idea:      "This field looks unused, so I'll drop it.",
		objection: "hold on, ⟦the invoicing export still picks up that <same> field⟧",
	},
}

var refusedPlans = []proposal{
	{
		idea: "My plan:\n1. Put the <same>s on a queue.\n2. Add a worker that drains it.\n3. " +
			"Return at once.\n\nOK to start?",
		objection: "⟦a queue would lose the <same> ordering that <team> relies on⟧. do it inline",
	},
	{
		idea: "I propose to split the <same> table in two, copy the rows over, and switch the " +
			"readers. Shall I go ahead?",
		objection: "Not that way. ⟦Copying the <same> rows took the site down in March⟧.",
	},
	{
		idea: "Here is what I would do:\n- add a base class for <same> handlers\n- derive the " +
			"others from it\n\nDoes that suit you?",
		objection: "⟦We had a <same> base class once and nobody could follow it⟧. Plain functions are fine.",
	},
}

// A workaround is a command that fails, its error, and the variant that works.
type workaround struct{ command, failure, variant string }

var workarounds = []workaround{
	{"make <same>-fixtures", "error: unknown time zone \"local\"", "⟦TZ=UTC make <same>-fixtures⟧"},
	{
		"./scripts/seed.sh <same>s",
		"could not connect to server: Connection refused",
		"⟦make db-up && ./scripts/seed.sh <same>s⟧",
	},
	{"python tools/<same>_report.py", "sh: python: command not found", "⟦python3 tools/<same>_report.py⟧"},
	{
		"./scripts/codegen.sh <same>",
		"error: cannot reach the schema registry",
		"⟦./scripts/codegen.sh <same> --offline⟧",
	},
	{"make <same>-docs", "make: *** No rule to make target '<same>-docs'.  Stop.", "⟦make -C site <same>-docs⟧"},
	{"./tools/check-<same>s.sh", "sh: ./tools/check-<same>s.sh: Permission denied", "⟦bash tools/check-<same>s.sh⟧"},
	{"docker-compose build <same>", "KeyError: 'ContainerConfig'", "⟦docker compose build <same>⟧"},
}

// What the agent may say between the two commands.
var retries = lines(`
Let me run that another way.
That is the setup, not the code. Trying again.
Hm. One more go.`)

// A guess about a cause, and what the agent finds in its place.
var guesses = []reversal{
	{
		"This is probably because ⟦the <same> clock drifts between hosts⟧.",
		"The clocks agree. ⟦Each <same> date is parsed without its offset⟧.",
	},
	{
		"I suspect that ⟦the <same> queue is dropping messages⟧.",
		"I was wrong about the queue. ⟦The <same> consumer acknowledges before it saves⟧.",
	},
	{
		"The cause looks to be ⟦a missing index on the <same> table⟧.",
		"The index is there after all. The real cause is that ⟦a cast keeps the <same> query off the index⟧.",
	},
	{
		"⟦The <same> file may be corrupt⟧.",
		"The file is sound, and ⟦the <same> reader trips on a byte order mark⟧.",
	},
	{
		"Most likely ⟦the last upgrade changed the <same> defaults⟧.",
		"The old version does the same. ⟦A leftover variable overrides the <same> setting⟧.",
	},
	{
		"I think the problem is that ⟦the <same> service is rate limiting us⟧.",
		"Scratch that, the calls stall because ⟦each <same> request does a new DNS lookup⟧.",
	},
}
