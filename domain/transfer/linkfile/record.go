package linkfile

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"signpost/domain/base/fault"
	"signpost/domain/base/plaintext"
	"signpost/domain/base/weburl"
	"signpost/domain/dynamiclink"
	"signpost/domain/link"
)

var errProse = errors.New("is not a URL; write it like https://shop.example/sale")

// Record is what a row says.
type Record struct {
	link.Request
	link.ImportedState

	short      Address
	custom     []Address
	secretPath string
	protected  bool
	disabled   bool
}

// read interprets a row. It reads every cell, so that a row which fails is still known by its address.
// A fault names the column as the file does.
func (l layout) read(r RawRow, dates dateParser) (rec Record, err error) {
	if r.err != nil {
		return rec, r.err
	}
	if l.firebase {
		rec.Request, _, err = dynamiclink.Translate(l.parameters(r))
	}
	if l.forwardsQuery {
		rec.ForwardQuery = new(true)
	}
	for i, f := range l.fields {
		cell := r.cell(i)
		if f.holdsURL() {
			cell = r.url(i)
		} else if f == fieldKey && i < len(r.Cells) && r.Cells[i] == "null" {
			cell = "null" // an unlikely key, but a printed link if it is one
		}
		if f == "" || isEmptyFor(f, cell) || l.firebase && isParameter(f) {
			continue
		}
		if cause := rec.set(f, cell, dates); cause != nil && f == fieldPassword {
			err = cmp.Or[error](err, fault.Field(l.names[i], "%s", cause))
		} else if cause != nil {
			err = cmp.Or[error](err, fault.Field(l.names[i], "%q %s", plaintext.Excerpt(cell), cause))
		}
	}
	rec.convertPlaceholders()
	return rec, cmp.Or(err, rec.checkGuards())
}

// isEmptyFor reports whether a cell is empty, or holds what people and databases write for no value.
// A placeholder is left to be judged where it could be a key or a password, or could mean that a link is off.
func isEmptyFor(f Field, cell string) bool {
	switch f {
	case fieldClicks, fieldMaxClicks, fieldCreatedAt, fieldStartsAt, fieldExpiresAt, fieldDisabled:
		return meansNever(cell)
	case fieldTitle, fieldTags, fieldDomain, fieldShortURL, fieldCustomLinks, fieldEndedURL, fieldIOSURL, fieldAndroidURL, fieldDesktopURL:
		return cell == "" || isPlaceholder(cell)
	case fieldSource, fieldMedium, fieldCampaign, fieldTerm, fieldContent:
		// Analytics tools have a medium called none.
		return cell == "" || isPlaceholder(cell) && !strings.Contains(cell, "none")
	}
	return cell == ""
}

func meansNever(cell string) bool {
	return slices.Contains([]string{"", "0", "-1", "never", "unlimited"}, strings.ToLower(cell)) || isPlaceholder(cell) ||
		strings.HasPrefix(cell, "0000-00-00") || strings.HasPrefix(cell, "0001-01-01")
}

func isParameter(f Field) bool {
	return f == fieldURL || strings.HasPrefix(string(f), firebasePrefix)
}

func (l layout) parameters(r RawRow) url.Values {
	values := url.Values{}
	for i, f := range l.fields {
		if f == fieldURL {
			values.Set("link", r.url(i))
		} else if isParameter(f) && r.cell(i) != "" {
			values.Set(string(f[len(firebasePrefix):]), r.cell(i))
		}
	}
	return values
}

func (rec *Record) set(f Field, cell string, dates dateParser) (err error) {
	switch f {
	case fieldURL:
		// "Note: ask Ada" would pass for a link into an app called note.
		if scheme, rest, ok := strings.Cut(cell, ":"); ok && !strings.Contains(scheme, "/") && strings.HasPrefix(rest, " ") {
			return errProse
		}
		rec.URL = cell
	case fieldKey:
		err = rec.setKey(cell)
	case fieldShortURL:
		rec.short, err = parseAddress(cell)
	case fieldCustomLinks:
		rec.custom, err = parseAddresses(cell)
	case fieldSecretPath:
		rec.secretPath = cell
	case fieldDomain:
		// Shlink writes DEFAULT for its own default domain.
		if !strings.EqualFold(cell, "default") {
			rec.Domain, _ = cutHost(cell)
		}
	case fieldTitle:
		rec.Title = cleanTitle(cell)
	case fieldTags:
		rec.Tags, err = parseTags(cell)
	case fieldClicks:
		rec.Clicks, err = parseCount(cell)
	case fieldClicksSpent:
		rec.ClicksSpent, err = parseCount(cell)
	case fieldCreatedAt:
		rec.CreatedAt, err = dates.parseCreated(cell)
	case fieldExpiresAt:
		rec.ExpiresAt, err = dates.parseEnd(cell)
	case fieldIOSURL:
		setDeviceURL(&rec.IOS.DeepLink, &rec.IOS.FallbackURL, cell)
	case fieldAndroidURL:
		setDeviceURL(&rec.Android.DeepLink, &rec.Android.FallbackURL, cell)
	case fieldArchived, fieldStatus, fieldDisabled, fieldEnabled, fieldHasPassword, fieldPassword:
		err = rec.setGuard(f, cell)
	case fieldSource:
		rec.UTM.Source = cell
	case fieldMedium:
		rec.UTM.Medium = cell
	case fieldCampaign:
		rec.UTM.Campaign = cell
	case fieldTerm:
		rec.UTM.Term = cell
	case fieldContent:
		rec.UTM.Content = cell
	default:
		err = settingNamed(f).parse(&rec.Spec, cell, dates)
	}
	return err
}

func (rec *Record) setKey(cell string) (err error) {
	if strings.Contains(cell, "://") {
		rec.short, err = parseAddress(cell)
	} else if rec.Key, err = parseKey(cell); rec.Key == "" && err == nil {
		err = errNoKey
	}
	return err
}

// setDeviceURL takes a web address for where the device goes, and any other for what opens its app.
func setDeviceURL(deepLink, fallback *string, cell string) {
	if cleaned, err := weburl.Clean(cell); err == nil && !weburl.IsWeb(cleaned) {
		*deepLink = cell
	} else {
		*fallback = cell
	}
}

// cleanTitle makes a title fit. Other shorteners copy it from the destination, and it is no reason to lose a link.
func cleanTitle(cell string) string {
	if strings.ContainsFunc(cell, unicode.IsControl) {
		cell = strings.Join(strings.FieldsFunc(cell, func(r rune) bool { return r == ' ' || unicode.IsControl(r) }), " ")
	}
	return plaintext.Truncate(cell, link.MaxTitleChars)
}
