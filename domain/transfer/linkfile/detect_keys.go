package linkfile

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"signpost/domain/link/key"
)

var (
	// remarkName is in the names of columns whose cells can look like keys or short URLs, and are neither.
	remarkName = regexp.MustCompile(`owner|author|creat|user|mail|note|comment|remark|descr|title|campaign|channel|medium|` +
		`utm|categ|group|folder|team|project|workspace|type|country|lang|image|icon|logo|qr|referr?er|domain|updat|modif|^ip`)
	// keyNoun ends a name that means a key, whatever comes before it: a "Campaign code" is a code, not a campaign.
	keyNoun = regexp.MustCompile(`(code|link|path|handle|phrase|word|token)s?$`)
	// standardCode is in the names of codes that someone else assigns.
	standardCode = regexp.MustCompile(`country|lang|locale|currency|region|postal|zip`)
	imageFile    = regexp.MustCompile(`(?i)\.(png|jpe?g|gif|svg|webp|avif|ico)$`)
	// randomKey has a capital after a small letter or a digit, or a digit between letters.
	randomKey     = regexp.MustCompile(`^[A-Za-z\d]*([a-z\d][A-Z]|[A-Za-z]\d+[A-Za-z])[A-Za-z\d]*$`)
	shortenerHost = regexp.MustCompile(`^(go|s|l|u|r|to|lnk|link|links|short|url)\.|^.{1,4}\..{2}$|\.(link|ly)$|^tinyurl\.`)
	generatedKey  = regexp.MustCompile(`^[A-Za-z\d]{1,8}[A-Z][A-Za-z\d]{0,8}$`)
	statusCode    = regexp.MustCompile(`^(200|30[1278]|404|410)!?$`)
)

func (c *column) isRemark() bool {
	return remarkName.MatchString(c.simple)
}

func (c *column) endsInKeyNoun() bool {
	// A "Link" is as often a label, so its cells have to agree.
	return keyNoun.MatchString(c.simple) && !standardCode.MatchString(c.simple) && (!strings.Contains(c.simple, "link") || c.holdsKeys())
}

// holdsRandomKeys reports whether the cells look generated, and are not said to be the ids of something else.
func (c *column) holdsRandomKeys() bool {
	return c.holdsKeys() && !strings.HasSuffix(c.simple, "id") && c.holds(func(cell string) bool {
		return randomKey.MatchString(cell) && strings.ContainsAny(cell, "0123456789")
	})
}

// holdsOddKeys reports whether the cells could be keys such as "@ada" or "two words". A label has capitals, or more words.
func (c *column) holdsOddKeys() bool {
	const maxWords = 3
	return c.distinct() && c.holds(func(cell string) bool {
		_, err := key.ParseImported(cell)
		words := len(strings.Fields(cell))
		return err == nil && !isDate(cell) && !isNumber(cell) &&
			(words == 1 && cell[0] == '@' || words > 1 && words <= maxWords && cell == strings.ToLower(cell))
	})
}

// hasShortURL reports whether any cell is a link on a shortener's host, as in a column that mixes several shorteners.
func (c *column) hasShortURL() bool {
	return slices.ContainsFunc(c.urls, func(cell string) bool {
		host, path := cutHost(cell)
		return isAddress(cell) && shortenerHost.MatchString(host) && path != "" && !strings.Contains(path, "/")
	})
}

func (c *column) mayNameKey() bool {
	return slices.Contains(possibleKeyNames, c.simple)
}

// distinct reports whether most of the cells differ from each other, as keys must.
func (c *column) distinct() bool {
	return len(slices.Compact(slices.Sorted(slices.Values(c.samples))))*2 > len(c.samples)
}

// holdsKeys reports whether the cells could be keys: single words or paths, each different.
func (c *column) holdsKeys() bool {
	return c.distinct() && c.holds(func(cell string) bool {
		if IsPath(cell) {
			return true
		}
		_, err := key.ParseImported(cell)
		return err == nil && !strings.ContainsAny(cell, " @,;{[") && !isAddress(cell) && !statusCode.MatchString(cell) &&
			(len(cell) == 1 || !isFlag(cell) || simplify(cell) == "") && (isNumber(cell) || !isDate(cell))
	})
}

// mayBeShort reports whether the cells could be short URLs: on one host, each with a short path of its own.
func (c *column) mayBeShort() bool {
	host := c.host()
	return c.holdsURLs() && c.distinct() && mostly(c.urls, func(cell string) bool {
		cellHost, path := cutHost(cell)
		return cellHost == host && path != "" && !strings.ContainsAny(path, "?#") && strings.Count(path, "/") <= 2
	})
}

// looksShortened reports whether the URLs have a shortener's host, or keys like those that one generates.
func (c *column) looksShortened() bool {
	return c.mayBeShort() && (shortenerHost.MatchString(c.host()) || !slices.ContainsFunc(c.urls, func(cell string) bool {
		_, path := cutHost(cell)
		return !generatedKey.MatchString(path)
	}))
}

func (c *column) hasQueries() bool {
	return slices.ContainsFunc(c.urls, func(cell string) bool { return strings.Contains(cell, "?") })
}

// host returns the host of the first URL.
func (c *column) host() string {
	if i := slices.IndexFunc(c.urls, isAddress); i >= 0 {
		host, _ := cutHost(c.urls[i])
		return host
	}
	return ""
}

// IsPath reports whether a cell is a URL with neither scheme nor host, like /sale.
func IsPath(cell string) bool {
	return strings.HasPrefix(cell, "/") && !strings.HasPrefix(cell, "//")
}

func isNumber(cell string) bool {
	_, err := strconv.ParseFloat(strings.ReplaceAll(cell, ",", ""), 64)
	return err == nil
}

func isDate(cell string) bool {
	_, err := anyDate(cell)
	return err == nil
}
