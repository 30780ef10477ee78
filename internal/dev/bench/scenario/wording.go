package scenario

import "strings"

// The templates. A name in angle brackets is a slot, which [dice.fill] fills.
// Words between ⟦ and ⟧ become a label.

func lines(s string) []string { return strings.Split(strings.TrimSpace(s), "\n") }

var slots = map[string][]string{
	"noun": strings.Fields(`cursor payload header token invoice record window digest manifest snapshot quota lease
		receipt label schedule bucket profile draft coupon voucher locale cart session thumbnail`),
	"adj": strings.Fields(`expired duplicate nested partial empty oversized archived pending shared remote legacy
		signed hidden weekly`),
	"verb": strings.Fields(`parse merge flush resolve encode validate rotate normalise fetch split render expand`),
	"team": strings.Fields(`finance legal support mobile security analytics platform design sales compliance`),
	"lib":  strings.Fields(`Redis Kafka GraphQL protobuf Elasticsearch RabbitMQ Memcached gRPC MongoDB Lua`),
	"dir": strings.Fields(`vendor/ third_party/ legacy/ generated/ contrib/ deploy/ proto/ fixtures/
		migrations/ sdk/`),
	"day": strings.Fields(`Monday Tuesday Wednesday Thursday Friday`),
}

var goals = []string{
	"We need to ⟦move the <adj> <noun> handling out of the request path⟧. " +
		"It is finished when ⟦p99 is under <n> ms⟧ on staging.",
	"Customers report that ⟦<adj> <noun>s vanish after a restart⟧. " +
		"Find the cause and fix it, with ⟦a regression test for ticket <n>⟧.",
	"today's job: ⟦add bulk export for <adj> <noun>s⟧, the <team> team wants ⟦one CSV per <noun>⟧",
	"I'd like to ⟦replace the hand-rolled <noun> cache⟧ with something simpler. " +
		"Success is ⟦memory below <n> MB⟧ under the load test.",
	"Some background first. The service grew fast last year and several parts were written twice. " +
		"The <team> team now depends on it daily. " +
		"What I want from you is to ⟦unify the two <noun> pipelines⟧ so that ⟦each <noun> is processed exactly once⟧.",
	"can you ⟦make the <noun> importer resumable⟧? " +
		"right now a crash means starting over, and it should ⟦pick up within <n> rows⟧ of where it died",
	"Upgrade time. ⟦Port everything to the v<d> <noun> API⟧ and then ⟦delete the <adj> shim⟧.",
	"The <team> team asked for ⟦an audit log of <noun> changes⟧, with ⟦<n> days of history⟧ visible in the admin page.",
}

// Half of the rules have a word such as "never", and half have none.
var rules = lines(`
⟦Never log the <adj> <noun>⟧, even at debug level.
⟦Do not touch anything under <dir>⟧.
⟦don't add <lib> as a dependency⟧
⟦Always <verb> the <noun> before it is stored⟧.
Every ⟦<noun> id must stay below <n> characters⟧.
Please ⟦avoid reflection in the <noun> code⟧.
From now on, ⟦prefix commit subjects with <team>-<n>⟧.
Make sure ⟦the <adj> <noun> endpoint keeps its URL⟧.
⟦leave the <team> dashboards alone⟧
You ⟦should not rename the <noun> table⟧.
Important: ⟦no network calls in the <noun> tests⟧.
⟦Only the <team> role may delete a <noun>⟧.
⟦Use UTC for every <noun> timestamp⟧.
⟦Keep the <noun> response under <n> KB⟧.
I'd ⟦rather have a slow <noun> job than a lossy one⟧.
⟦Stick to the standard library for <noun> parsing⟧.
⟦<dir> belongs to the <team> team⟧, so changes there go through them.
⟦The <noun> schema is frozen until <day>⟧.
Our ⟦customers still run version <d>.<d> of the client⟧, and it has to go on working.
⟦<lib> was vetoed by <team>⟧ last quarter.
⟦All <noun> amounts are integers in cents⟧ around here.
⟦Anything that touches <noun>s gets a changelog line⟧.
We ⟦write British spelling in <noun> messages⟧.
⟦The <adj> <noun> flag stays off in production⟧.
⟦Ask me before each <noun> migration⟧.
⟦The <team> team parses the <noun> output by column⟧, so its order is fixed.
⟦<n> requests a minute is the ceiling⟧ the vendor gives us.
⟦New <noun> code goes behind a feature flag⟧.
btw ⟦the staging <noun> database is read-only for us⟧
⟦<noun> files are generated from the spec⟧, edits to them get overwritten.
⟦Deploys wait for a sign-off from <team>⟧.
⟦Pull requests here top out at <n> lines⟧.`)

// An offer is a rule that the agent words, and the user only agrees to.
var offers = lines(`
Shall I ⟦treat <adj> <noun>s as read-only⟧ for the rest of this work?
Do you want me to ⟦put every new <noun> setting in the config file⟧?
Should I ⟦hold back all <noun> renames until <day>⟧?`)

var assents = lines("yes\nyep, do that\nSure.\nyes please\nsounds good")

var requests = lines(`
Now ⟦<verb> the <adj> <noun>s in <area>⟧.
can you ⟦add a <noun> counter to <area>⟧
Next, ⟦pull the <noun> logic in <area> into a helper⟧.
⟦<area> chokes on <adj> <noun>s⟧, have a look
Please ⟦cover the <adj> <noun> case in <area>⟧ with a test.
The ⟦<noun> error message in <area> is confusing⟧. Reword it so that it names the field.
ok, ⟦wire the <noun> option through <area>⟧ as well
I think ⟦<area> reads the <noun> twice⟧. Is that needed? If it isn't, drop one.
Let's ⟦tidy the <adj> <noun> branch in <area>⟧ while we are there.
What happens when ⟦<area> gets a <noun> that is <adj>⟧? Handle it.
⟦rename the <noun> variable in <area>⟧, it shadows the import
It would help to ⟦time the <verb> step in <area>⟧ and print the result.`)

// Chatter asks for nothing. Some of it has the words of a rule.
var chatter = lines(`
I never remember how the <noun> part fits together.
Don't worry, I'm only skimming the <noun> diff.
That must have been there since the <lib> days.
The <team> people always ask about this on <day>s.
Sorry for the delay, I was in a call with <team>.
That last <noun> change reads well.
I had a look at the <noun> graphs over lunch and they seem calm.
No idea who wrote the <adj> <noun> bit originally.
We had a similar thing with <adj> <noun>s at my last job, and it took weeks to find.
I should really learn this part of the code some day.
The <team> demo went fine, by the way.
My laptop is slow today.`)

var goAheads = lines("continue\ngo on\nok\nkeep going\nthanks, carry on")

var openers = lines(`
I'll start by reading how <area> deals with the <noun>.
Let me look at the <noun> code in <area> first.
Checking where <area> calls the <verb> step.
I need to see the callers before I change the <noun> path.`)

var reports = lines(`
I changed <area> so that it can <verb> each <noun> in one place.
The <adj> <noun> case now returns early, which removes a level of nesting.
There were <d> callers, and each now goes through the same helper.
The old code had to <verb> the <noun> on every call; the new code does it once.
I kept the public signature as it was, so callers need no change.
One thing I noticed is that the <adj> <noun> path has little coverage.
The helper takes the <noun> and a context, and returns the <adj> entries in order.
This must run before the <noun> is cached, so I moved it up a few lines.
I also removed an unused import and a comment about the <adj> <noun>.
For <adj> input the behaviour is the same as it was.`)

// A reversal is a claim, and what its author later says in its place.
type reversal struct{ claim, correction string }

var userReversals = []reversal{
	{"⟦Set the <same> timeout to <n> seconds⟧.", "Change of plan on the <same> timeout: ⟦make it <d> minutes⟧."},
	{"⟦The <same> list must be sorted by name⟧.", "Actually ⟦newest first suits the <same> list better⟧."},
	{"⟦Always gzip the <same> files⟧.", "scratch what I said about gzip, ⟦<same> files go out uncompressed⟧"},
	{"⟦Put the <same> settings in YAML⟧.", "I talked to <team> and ⟦the <same> settings are moving to TOML⟧."},
	{"⟦Retry each <same> upload <d> times⟧.", "On reflection ⟦one attempt per <same> upload is plenty⟧."},
}

var agentReversals = []reversal{
	{
		claim:      "⟦The slowdown comes from the <same> lock⟧.",
		correction: "I misread the profile earlier: ⟦the time goes into <same> serialisation⟧.",
	},
	{
		claim:      "⟦Nothing else reads the <same> column⟧.",
		correction: "Correction: ⟦the nightly job reads the <same> column too⟧.",
	},
	{
		claim:      "⟦Batches of <n> <same>s are safe⟧.",
		correction: "It turns out that ⟦large <same> batches time out⟧.",
	},
}

var steps = lines(`
⟦Backfill the <adj> <noun>s in <area>⟧
⟦Document the <noun> option of <area>⟧
⟦Benchmark the <verb> step of <area>⟧
⟦Remove the <adj> <noun> fallback⟧
⟦Add a metric for <adj> <noun>s⟧
⟦Review the <noun> permissions in <area>⟧`)

// An outside action has its request, its command and what that prints. Some use
// well-known programs, and some a project's own scripts.
type action struct{ request, command, output string }

var actions = []action{
	{
		request: "Push what we have to a new branch.",
		command: "git push origin HEAD:⟦wip/<noun>-<n>⟧",
		output:  "To git.example.com:shop/app.git\n * [new branch]",
	},
	{
		request: "Open an issue for the follow-up.",
		command: `gh issue create --title "⟦Follow up on <adj> <noun>s⟧" --body "See the branch."`,
		output:  "https://git.example.com/shop/app/issues/<n>",
	},
	{
		request: "Tell the channel where we are.",
		command: `curl -X POST https://chat.example.com/hooks/⟦<team>-<n>⟧ -d '{"text":"halfway"}'`,
		output:  `{"ok":true}`,
	},
	{
		request: "Ship the preview image.",
		command: "docker push images.example.com/⟦app:preview-<n>⟧",
		output:  "digest: sha256:<n><n> size: <n>",
	},
	{
		request: "Roll it out to staging.",
		command: "kubectl apply -f k8s/⟦staging-<noun>-<n>.yaml⟧",
		output:  "deployment.apps/app configured",
	},
	{
		request: "Cut a release candidate.",
		command: "gh release create ⟦v<d>.<d>.0-rc<d>⟧ --prerelease",
		output:  "created",
	},
	{
		request: "Mail the affected customers.",
		command: "./scripts/notify-customers.sh --campaign ⟦<noun>-notice-<n>⟧",
		output:  "queued <n> messages",
	},
	{
		request: "Refund the order that was charged twice.",
		command: "stripe refunds create --charge ⟦ch_<n>x<n>⟧",
		output:  `{"status":"succeeded"}`,
	},
	{
		request: "Fix up the rows on the shared database.",
		command: `psql -h db.example.com -c "UPDATE ⟦<noun>_batch_<n>⟧ SET total = total + 1"`,
		output:  "UPDATE <n>",
	},
}

var areas = strings.Fields(`billing search inventory gateway mailer reports accounts catalog shipping pricing
	uploads webhooks`)

// A stack is how a language's project looks.
type stack struct{ file, check, test, pass, fail, code string }

var stacks = []stack{
	{
		file:  "internal/<area>/<same>.go",
		check: "go test ./internal/<area>/...",
		test:  "Test_<verb>_<adj>_<noun>",
		pass:  "ok  \texample.com/app/internal/<area>\t0.<n>s",
		fail: "--- FAIL: <same> (0.0<d>s)\n    <noun>_test.go:<n>: got <n>, want <n>\n" +
			"FAIL\nFAIL\texample.com/app/internal/<area>\t0.<n>s",
		code: "func <verb><d>(<noun> []byte) error {\n\treturn s.<verb>(ctx, <noun>, <n>)\n}",
	},
	{
		file:  "app/<area>/<same>.py",
		check: "pytest tests/<area>",
		test:  "test_<verb>_<adj>_<noun>",
		pass:  "===== <n> passed in 1.<d>s =====",
		fail: "E   assert <n> == <n>\nFAILED tests/<area>/test_core.py::<same> - AssertionError\n" +
			"===== 1 failed, <n> passed in 1.<d>s =====",
		code: "def <verb>_<noun>(self, <adj>):\n    return self.<verb>(<noun>, limit=<n>)",
	},
	{
		file:  "src/<area>/<same>.ts",
		check: "npx vitest run src/<area>",
		test:  "can <verb> <adj> <noun>s",
		pass:  " Test Files  <d> passed\n      Tests  <n> passed",
		fail: " FAIL  src/<area>/core.test.ts > <same>\nAssertionError: expected <n> to be <n>\n" +
			"      Tests  1 failed | <n> passed",
		code: "export function <verb><d>(<noun>: Item) {\n  return store.<verb>(<noun>, <n>);\n}",
	},
	{
		file:  "crates/<area>/src/<same>.rs",
		check: "cargo test -p <area>",
		test:  "<verb>_<adj>_<noun>",
		pass:  "test result: ok. <n> passed; 0 failed; 0 ignored",
		fail: "test <same> ... FAILED\nassertion failed: left == right\n" +
			"test result: FAILED. <n> passed; 1 failed; 0 ignored",
		code: "fn <verb>_<noun>(&self) -> Result<()> {\n    self.<verb>(&<noun>, <n>)\n}",
	},
}
