package secret_test

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"task-delta/analysis/secret"
)

func mask(path, text string) (masked string, count int) {
	masker := secret.NewMasker(path)
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		line, found := masker.Line(line)
		lines, count = append(lines, line), count+found
	}
	return strings.Join(lines, "\n"), count
}

func TestSecretsAreMasked(t *testing.T) {
	// Each case is a path, and text with the secret between « and ». ~ keeps scanners from taking these for real.
	for _, test := range [][2]string{
		{"a.go", `+client := New("«sk-~abcdefghijklmnopqrstuvwxyz»")`},
		{"a.go", `+// use «ghp~_aaaabbbbccccddddeeeeffffgggghhhhiiii».`},
		{"a.py", `-«AKIA~AAAABBBBCCCCDDDD»`},
		{"a.js", `+fetch("https://«hooks.slack~.com/services/T0/B0/abcdefgh»")`},
		{"a.js", `+const jwt = "«eyJ~hbGciOiJub25lIn0.eyJzdWIiOiIxIn0.c2ln»"`},
		{"a.go", `+dsn := "postgres://admin:«p@ss-word»@db/app"`},
		{"a.sh", `+curl -H "Authorization: Bearer «abc123def456»" -u me:«letmein» x`},
		{"a.go", `+var dbPassword string = "«correct horse»"`},
		{"a.ts", `+const apiKey: string = '«swordfish»';`},
		{"a.py", `+os.environ["STRIPE_SECRET"] = "«swordfish»"`},
		{"a.py", `+connect(user="me", password="«sword\"fish»", port=1)`},
		{"a.py", `+token = "«swordfish-value»"`},
		{"a.go", `+os.Setenv("API_TOKEN", "«sw0rdfish»")`},
		{"a.rb", `+key = "«0a1b2c3d4e5f60718293a4b5c6d7e8f9»"`},
		{"a.py", `+password = "«` + strings.Repeat("long ", 60) + `»", 1`},
		{"a.json", `+  "client_secret": "«swordfish»",`},
		{"a.yml", `+  password: «swordfish»`},
		{"a.yml", `+  password: «correct horse battery» # old`},
		{"a.yml", "+- name: DB_PASSWORD\n-  value: «old-one»\n+  value: \"«new-one»\"\n+- name: HOST\n+  value: db"},
		{"a.py", "+SECRET_KEY = (\n+    \"«swordfish»\"\n+)"},
		{"a.sh", `+export DB_PASS=«swordfish»`},
		{"Dockerfile", `+ENV API_KEY «sw0rdfish»`},
		{"a.xml", `+<password>«swordfish»</password>`},
		{"a.cs", `+Open("Server=db;Password=«sw0rdfish»;")`},
		{"a.go", `+get("https://x/y?access_token=«sw0rdfish»&a=1")`},
		{"a.py", `@@ -9 +9 @@ API_KEY = "«swordfi»`},
		{"", `log in with password «hunter22», then --api-key=«swordfish»`},
		{"", `the password: «swordfish» should work`},
	} {
		var text, want strings.Builder
		for i, part := range strings.Split(strings.NewReplacer("»", "«", "~", "").Replace(test[1]), "«") {
			if text.WriteString(part); i%2 == 1 {
				part = secret.Mask
			}
			want.WriteString(part)
		}
		if got, count := mask(test[0], text.String()); got != want.String() || count != strings.Count(test[1], "«") {
			t.Errorf("masked %d:\n%s\nwant:\n%s", count, got, &want)
		}
	}
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	for _, test := range [][2]string{
		{"a.go", `+password := os.Getenv("DB_PASSWORD")`},
		{"a.go", `+if token == "" || key == "enter" || user.Password != form.Password {`},
		{"a.go", `+func TestParseV2HeadersWithUtf8NamesAndBase64(t *testing.T) {`},
		{"a.go", `+// Basic validation of the secret is done by the caller.`},
		{"a.go", "+const armour = \"BEGIN\" + \" PRIVATE KEY\"\n+return nil"},
		{"a.ts", `+login(password: string, apiKey = config.apiKey, max_tokens = 4096)`},
		{"a.py", `+secret = getpass("Enter password: ") + suffix("x")`},
		{"a.py", `+passwordLabel = "Your password"`},
		{"a.yml", "+token: ${{ secrets.GITHUB_TOKEN }}\n+password: $DB_PASSWORD\n+id-token: write"},
		{"a.yml", "+secret:\n+  name: mine"},
		{"a.md", `+https://example.com:8080/Org/Repo/commit/0a1b2c3d4e5f60718293a4b5c6d7e8f901234567`},
		{"a.sh", `+npm_config_registry=x disk-usage-report-v2-final task-delta-settings`},
		{"", `rename the password field and fix token refresh`},
	} {
		if got, count := mask(test[0], test[1]); got != test[1] || count != 0 {
			t.Errorf("%s\nbecame\n%s", test[1], got)
		}
	}
}

func TestPrivateKeysAreMaskedEvenInPart(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	line := func() string {
		var bytes [48]byte
		_, _ = random.Read(bytes[:])
		return base64.StdEncoding.EncodeToString(bytes[:])
	}
	const begin, end = "-----BEGIN RSA PRIVATE" + " KEY-----", "-----END RSA PRIVATE KEY-----"
	got, count := mask("a.go", "+key := `"+begin+"\n+"+line()+"\n+short==\n+"+end+"`\n+use(key)")
	if want := "+key := `[masked]\n+[masked]\n+[masked]\n+" + end + "`\n+use(key)"; count != 1 || strings.ReplaceAll(got, "-----[", "[") != want {
		t.Errorf("masked %d:\n%s", count, got)
	}
	// A hunk may start below the armour.
	for range 2000 {
		body := line()
		if got, _ := mask("a.go", " "+body); len(got) > 12 {
			t.Errorf("%s became %s", body, got)
		}
	}
}

func TestCredentialFiles(t *testing.T) {
	for want, paths := range map[bool]string{
		true:  ".env a/.ENV.production prod.env .env.bak id_ed25519 tls/server.key cert.pem .npmrc .aws/config config/secrets.yml credentials.json a.tfvars",
		false: "main.go env.go .envoy/a.go secret.go docs/secrets.md src/secrets/store.ts key.go process.env.d.ts",
	} {
		for path := range strings.FieldsSeq(paths) {
			if secret.File(path) != want {
				t.Errorf("%s: want %v", path, want)
			}
		}
	}
}

func ExampleMasker_Line() {
	fmt.Println(secret.NewMasker("db.py").Line(`connect(user="app", password="swordfish")`))
	// Output: connect(user="app", password="[masked]") 1
}
