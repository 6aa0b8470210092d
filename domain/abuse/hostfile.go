package abuse

import (
	"bufio"
	"errors"
	"io"
	"net/netip"
	"slices"
	"strings"

	"signpost/domain/base/fault"
	"signpost/domain/base/weburl"
)

// Limits on the blocklist.
const (
	MaxHosts     = 1_000_000
	MaxFileBytes = 64 << 20

	maxSkippedShown = 10
)

var (
	errNoHost  = errors.New("is not a host like phish.example")
	errHasPath = errors.New("names a page; give its host alone to block all of that")
)

// hostFile is what a list of hosts holds.
type hostFile struct {
	// hosts are canonical, sorted and distinct.
	hosts        []string
	skipped      int
	firstSkipped []SkippedLine
}

// SkippedLine is a line that names no whole host.
type SkippedLine struct {
	Line   int    `json:"line"`
	Reason string `json:"reason"`
}

// readHostFile takes the forms in which lists are published: a host on each line, a hosts file,
// *.wildcards, and the ||host^ rules of ad blockers.
func readHostFile(file io.Reader) (read hostFile, err error) {
	lines := bufio.NewScanner(file)
	number := 1
	for ; lines.Scan(); number++ {
		for _, entry := range entriesOf(lines.Text()) {
			if host, err := cleanHost(entry); err == nil {
				read.hosts = append(read.hosts, host)
			} else if read.skipped++; read.skipped <= maxSkippedShown {
				read.firstSkipped = append(read.firstSkipped, SkippedLine{Line: number, Reason: err.Error()})
			}
		}
		if len(read.hosts) > MaxHosts {
			return hostFile{}, fault.New(fault.TooLarge, "the list has more than %d hosts", MaxHosts)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return hostFile{}, fault.New(fault.Invalid, "line %d is longer than 64 KiB; give one host on each line", number)
	}
	slices.Sort(read.hosts)
	read.hosts = slices.Compact(read.hosts)
	return read, lines.Err()
}

func entriesOf(line string) []string {
	words := strings.Fields(strings.TrimPrefix(line, "\ufeff"))
	// A # inside a word is no comment: shop.example##.banner is an ad blocker's rule that blocks no host.
	if comment := slices.IndexFunc(words, func(word string) bool { return strings.ContainsAny(word[:1], "#!;") }); comment >= 0 {
		words = words[:comment]
	}
	if len(words) < 2 {
		return words
	}
	if sink, err := netip.ParseAddr(words[0]); err != nil || !sink.IsLoopback() && !sink.IsUnspecified() {
		return []string{line} // prose, which cleanHost refuses
	}
	// A hosts file starts with the machine's own names.
	return slices.DeleteFunc(words[1:], func(name string) bool {
		return !strings.Contains(name, ".") || name == "0.0.0.0" || name == "localhost.localdomain"
	})
}

// cleanHost refuses a URL with a path, since one bad page on a shared host is no reason to block the rest.
func cleanHost(entry string) (string, error) {
	if rule, ok := strings.CutPrefix(entry, "||"); ok {
		entry = strings.TrimSuffix(rule, "^")
	}
	entry = strings.TrimPrefix(strings.TrimPrefix(entry, "*"), ".")
	if strings.Count(entry, ":") > 1 && !strings.ContainsAny(entry, "[/") {
		entry = "[" + entry + "]"
	}
	cleaned, err := weburl.CleanWeb(entry)
	if err != nil {
		return "", errNoHost
	}
	if _, rest, _ := strings.Cut(cleaned, "://"); strings.ContainsAny(strings.TrimSuffix(rest, "/"), "/?#") {
		return "", errHasPath
	}
	host := weburl.Canonical(weburl.Host(cleaned))
	if !strings.ContainsAny(host, ".:") {
		return "", errNoHost
	}
	return strings.Clone(host), nil // or a million URLs would stay in memory for their hosts
}
