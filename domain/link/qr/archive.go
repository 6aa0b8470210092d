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

// Archive writes a zip of codes, painting one at a time.
type Archive func(ctx context.Context, out io.Writer) error

// ForLinks returns the archive of the links that a list with this filter holds. It finds what would fail
// beforehand, since a download that has begun can only break off.
func (s *Service) ForLinks(ctx context.Context, actor account.Actor, filter link.Filter, style Style) (Archive, error) {
	design, err := s.design(ctx, actor, style)
	if err != nil {
		return nil, err
	}
	files, err := s.listFiles(ctx, actor, filter)
	if err != nil {
		return nil, err
	}
	longest := ""
	for _, file := range files {
		if len(file.shortURL) > len(longest) {
			longest = file.shortURL
		}
	}
	if _, err := s.paint(ctx, longest, design); err != nil {
		return nil, err
	}
	return func(ctx context.Context, out io.Writer) error { return s.writeArchive(ctx, out, files, design) }, nil
}

// file is a code that is yet to be painted. Its name has no extension.
type file struct {
	name, shortURL string
}

// unsafeInNames are the characters of a key that a file system would refuse, or take for a folder.
var unsafeInNames = regexp.MustCompile(`^\.|[/\\:*?"<>|]`)

func (s *Service) listFiles(ctx context.Context, actor account.Actor, filter link.Filter) (files []file, err error) {
	filter.After, filter.Limit, filter.Order = "", link.MaxPageSize, cmp.Or(filter.Order, link.Oldest)
	taken := map[string]bool{}
	for more := true; more; {
		page, err := s.links.List(ctx, actor, filter)
		if err != nil {
			return nil, err
		}
		for _, l := range page.Links {
			if l.Pattern() != nil {
				continue // it has no one address
			}
			// Keys may differ only by domain or by letter case, which Windows and macOS ignore.
			name := unsafeInNames.ReplaceAllString(l.Key, "_")
			for taken[strings.ToLower(name)] {
				name += "-" + l.ID.String()
			}
			files, taken[strings.ToLower(name)] = append(files, file{name: name, shortURL: l.ShortURL}), true
		}
		if len(files) > MaxArchiveCodes {
			return nil, fault.New(fault.Invalid, "one zip holds at most %d codes; pick fewer links, such as those of a tag", MaxArchiveCodes)
		}
		filter.After, more = page.Next, page.More
	}
	return files, nil
}

func (s *Service) writeArchive(ctx context.Context, out io.Writer, files []file, design Design) error {
	archive, now := zip.NewWriter(out), time.Now()
	for _, file := range files {
		code, err := s.paint(ctx, file.shortURL, design)
		if err != nil {
			return err
		}
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: file.name + "." + string(design.Format), Method: zip.Deflate, Modified: now})
		if err != nil {
			return err
		}
		if _, err := entry.Write(code.Content); err != nil {
			return err
		}
	}
	return archive.Close()
}
