# A made-up project, and five tasks on it.
mkdir upload
cat >upload/client.go <<'EOF'
package upload

import "context"

// Client sends files to one bucket.
type Client struct {
	bucket  string
	timeout time.Duration
}

func New(bucket string) *Client {
	return &Client{bucket: bucket, timeout: 10 * time.Second}
}

// Send uploads a file.
func (c *Client) Send(ctx context.Context, name string) error {
	body, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	return c.put(ctx, name, body)
}
EOF
printf 'package upload\n\nfunc sleepAndHope() {}\n' >upload/legacy.go
seq 12 >go.sum

task-delta start --prompt 'Add a command to upload a folder'
seq 64 >main.go && seq 18 >README.md
task-delta settle

task-delta start --prompt 'Show progress while uploading'
seq 37 >upload/progress.go && seq 3 70 >main.go
task-delta settle

task-delta start --prompt 'Cache the tokens on disk'
seq 52 >upload/cache.go
task-delta settle
task-delta undo --yes

task-delta start --prompt 'Fix the typos in the README'
seq 3 20 >README.md
task-delta settle

task-delta start --prompt 'Retry failed uploads with a backoff, and allow slow links more time'
printf 'package upload\n\nconst maxTries = 5\n' >upload/backoff.go
sed -e 's/10 \* time.Second/2 * time.Minute/' -e 's/uploads a file\./uploads a file, and tries again if that fails./' \
	-e '/return c.put/,$d' upload/client.go >client.new
cat client.new - >upload/client.go <<'EOF'
	delay := 200 * time.Millisecond
	for try := 1; ; try++ {
		err := c.put(ctx, name, body)
		if err == nil || try == maxTries {
			return err
		}
		log.Printf("retrying %s: %v", name, err)
		delay = wait(ctx, delay)
	}
}
EOF
rm client.new upload/legacy.go
seq 46 >upload/client_test.go && seq 16 >go.sum
task-delta settle
