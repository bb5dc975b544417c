package settings

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
)

func asIs[T any](value T) any { return value }

func asText[T fmt.Stringer](value T) any { return value.String() }

func parseModel(text string) (string, error) {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return "", fmt.Errorf("%q is not a model's name", text)
	}
	if strings.HasPrefix(text, "sk-") {
		return "", errors.New("this looks like an API key, which is never stored; put it in OPENAI_API_KEY")
	}
	return text, nil
}

// parseEndpoint never quotes its input, which may hold a password.
func parseEndpoint(text string) (string, error) {
	if text == "" {
		return "", nil
	}
	address, err := url.Parse(text)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Host == "" {
		return "", errors.New("expected a URL that starts with http:// or https://, such as http://localhost:11434/v1")
	}
	query := address.Query()
	query.Del("api-version") // Azure's
	if address.User != nil || len(query) > 0 || address.Fragment != "" {
		return "", errors.New("the URL may not hold a password or a query, except api-version; put the key in OPENAI_API_KEY")
	}
	return address.String(), nil
}

// ParseSize reads a size as the settings do, such as "512 MiB" or "1.5GB".
func ParseSize(text string) (int64, error) {
	size, err := humanize.ParseBytes(text)
	// "1,5 GiB" would read as 15 GiB.
	if err != nil || size > math.MaxInt64 || strings.Contains(text, ",") {
		return 0, fmt.Errorf("%q is not a size such as 512 KiB, 32 MiB or 1.5 GiB", text)
	}
	// A bare 500 was surely meant in some larger unit, and as a retention size it would prune everything.
	if size < 1<<10 {
		return 0, fmt.Errorf("%q is under 1 KiB; give a unit, as in 32 MiB", text)
	}
	return int64(size), nil
}

func sizeBetween(least, most int64) func(string) (int64, error) {
	return func(text string) (int64, error) {
		size, err := ParseSize(text)
		if err == nil && (size < least || size > most) {
			return 0, fmt.Errorf("%q is not between %s and %s", text, showSize(least), showSize(most))
		}
		return size, err
	}
}

// showSize uses the largest unit that loses nothing.
func showSize(size int64) any {
	for _, unit := range []struct {
		name  string
		bytes int64
	}{{"GiB", 1 << 30}, {"GB", 1e9}, {"MiB", 1 << 20}, {"MB", 1e6}, {"KiB", 1 << 10}, {"kB", 1e3}} {
		if size%unit.bytes == 0 {
			return fmt.Sprintf("%d %s", size/unit.bytes, unit.name)
		}
	}
	return fmt.Sprintf("%d B", size)
}

func parseCount(text string) (int, error) {
	count, err := strconv.Atoi(strings.TrimSuffix(text, ".0")) // as some programs write whole numbers
	if err != nil || count < 1 {
		return 0, fmt.Errorf("%q is not a whole number above 0, written in digits alone", text)
	}
	return count, nil
}

func parseDays(text string) (int, error) {
	const century = 36_500 // well within time.Duration
	days, err := parseCount(text)
	if days > century {
		return 0, fmt.Errorf("%q is over the most, %d", text, century)
	}
	return days, err
}

func parseTimeout(text string) (time.Duration, error) {
	spelled := strings.ToLower(strings.ReplaceAll(text, " ", ""))
	if _, err := strconv.ParseFloat(spelled, 64); err == nil {
		spelled += "s"
	}
	duration, err := time.ParseDuration(spelled)
	if err != nil || duration < time.Second {
		return 0, fmt.Errorf("%q is not a time of a second or more, such as 90s or 5m", text)
	}
	return duration, nil
}

func showTimeout(duration time.Duration) any {
	return strconv.FormatFloat(duration.Seconds(), 'f', -1, 64) + "s"
}

func parseSwitch(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, fmt.Errorf("%q is neither true nor false", text)
}

func parseTreeRestore(text string) (TreeRestore, error) {
	switch choice := TreeRestore(strings.ToLower(text)); choice {
	case TreeRestoreAsk, TreeRestoreAlways, TreeRestoreNever:
		return choice, nil
	default:
		return "", fmt.Errorf("%q is not ask, always or never", text)
	}
}
