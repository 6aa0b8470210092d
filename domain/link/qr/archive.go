package qr

import (
	"archive/zip"
	"cmp"
	"context"
	"io"
	"regexp"
	"strings"
	"time"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/link"
)

// MaxArchiveCodes bounds one archive, of which only the names and short URLs stay in memory.
const MaxArchiveCodes = 10_000

// Archive writes a zip of codes, rendering one at a time.
type Archive func(ctx context.Context, out io.Writer) error

// ForLinks returns the archive of the links that a list with this filter holds. It finds what would fail
// beforehand, since a download that has begun can only break off.
func (s *Service) ForLinks(ctx context.Context, actor account.Actor, filter link.Filter, style Style) (Archive, error) {
	options, err := s.resolveStyle(ctx, actor, style)
	if err != nil {
		return nil, err
	}
	files, patterns, err := s.listFiles(ctx, actor, filter)
	if err != nil {
		return nil, err
	}
	longest := ""
	for _, file := range files {
		if len(file.shortURL) > len(longest) {
			longest = file.shortURL
		}
	}
	if _, err := s.render(ctx, longest, options); err != nil {
		return nil, err
	}
	return func(ctx context.Context, out io.Writer) error {
		archive := zip.NewWriter(out)
		if len(patterns) > 0 {
			// A download has no other place for a message than the zip itself.
			note := leftOutNote + strings.Join(patterns, "\n") + "\n"
			if err := writeEntry(archive, "PATTERNS-LEFT-OUT.txt", []byte(note)); err != nil {
				return err
			}
		}
		for _, file := range files {
			code, err := s.render(ctx, file.shortURL, options)
			if err != nil {
				return err
			}
			if err := writeEntry(archive, file.name+"."+string(options.Format), code.Content); err != nil {
				return err
			}
		}
		return archive.Close()
	}, nil
}

// file is a code that is yet to be rendered. Its name has no extension.
type file struct {
	name, shortURL string
}

// unsafeInNames are the characters of a key that a file system would refuse, or take for a folder.
var unsafeInNames = regexp.MustCompile(`^\.|[/\\:*?"<>|]`)

// listFiles sets apart the short URLs of patterns, which have no one address for a code to hold.
func (s *Service) listFiles(ctx context.Context, actor account.Actor, filter link.Filter) (files []file, patterns []string, err error) {
	filter.After, filter.Limit, filter.Order = "", link.MaxPageSize, cmp.Or(filter.Order, link.Oldest)
	taken := map[string]bool{}
	for more := true; more; {
		page, err := s.links.List(ctx, actor, filter)
		if err != nil {
			return nil, nil, err
		}
		for _, l := range page.Links {
			if l.Pattern() != nil {
				patterns = append(patterns, l.ShortURL)
				continue
			}
			// Keys may differ only by domain or by letter case, which Windows and macOS ignore.
			name := unsafeInNames.ReplaceAllString(l.Key, "_")
			for taken[strings.ToLower(name)] {
				name += "-" + l.ID.String()
			}
			files, taken[strings.ToLower(name)] = append(files, file{name: name, shortURL: l.ShortURL}), true
		}
		if len(files) > MaxArchiveCodes {
			return nil, nil, fault.New(fault.Invalid, "one zip holds at most %d codes; pick fewer links, such as those of a tag", MaxArchiveCodes)
		}
		filter.After, more = page.Next, page.More
	}
	return files, patterns, nil
}

const leftOutNote = `These links are patterns, so this zip has no codes for them. A code leads to one path, such as p/42.
To get one, open the link in the dashboard and give the path for its QR code, or call GET /api/v1/links/{id}/qr?path=p/42.

`

func writeEntry(archive *zip.Writer, name string, content []byte) error {
	entry, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Now()})
	if err != nil {
		return err
	}
	_, err = entry.Write(content)
	return err
}
