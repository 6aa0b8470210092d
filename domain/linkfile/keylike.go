package linkfile

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"signpost/domain/key"
)

var (
	// remarkName is in the names of columns whose cells can look like keys or short URLs, and are neither.
	remarkName = regexp.MustCompile(`owner|author|creat|user|mail|note|comment|remark|descr|title|campaign|channel|medium|` +
		`utm|categ|group|folder|team|project|workspace|type|country|lang|image|icon|logo|qr|refer|domain|updat|modif|^ip`)
	shortenerHost = regexp.MustCompile(`^(go|s|l|u|r|to|lnk|link|links|short|url)\.|^.{1,4}\..{2}$|\.(link|ly)$|^tinyurl\.`)
	statusCode    = regexp.MustCompile(`^(200|30[1278]|404|410)!?$`)
)

func (c *column) isRemark() bool {
	return remarkName.MatchString(c.simple)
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
		if isPath(cell) {
			return true
		}
		_, err := key.Adopt(cell)
		return err == nil && !strings.ContainsAny(cell, " @,;{[") && !isAddress(cell) && !statusCode.MatchString(cell) &&
			(len(cell) == 1 || !isFlag(cell) || simplify(cell) == "") && (isNumber(cell) || !isDate(cell))
	})
}

// shortness is 0 for a column that cannot hold short URLs, and grows with each sign that it does.
func (c *column) shortness() (signs int) {
	host := c.host()
	pathHolds := func(fit func(path string) bool) bool {
		return !slices.ContainsFunc(c.urls, func(cell string) bool {
			_, path := cutHost(cell)
			return isAddress(cell) && !fit(strings.Trim(path, "/"))
		})
	}
	short := func(cell string) bool {
		cellHost, path := cutHost(cell)
		return cellHost == host && path != "" && !strings.ContainsAny(path, "?#") && strings.Count(path, "/") <= 2
	}
	if !c.holdsURLs() || !c.distinct() || !mostly(c.urls, short) {
		return 0
	}
	for _, sign := range []bool{
		true,
		!slices.ContainsFunc(c.urls, func(cell string) bool { return !short(cell) }),
		pathHolds(func(path string) bool { return !strings.ContainsAny(path, "/.") }),
		pathHolds(func(path string) bool { return len(path) <= 12 && strings.ContainsFunc(path, unicode.IsUpper) }),
		shortenerHost.MatchString(host),
		!c.holds(hasScheme),
	} {
		if sign {
			signs++
		}
	}
	return signs
}

// host returns the host of the first URL.
func (c *column) host() string {
	if i := slices.IndexFunc(c.urls, isAddress); i >= 0 {
		host, _ := cutHost(c.urls[i])
		return host
	}
	return ""
}

func isPath(cell string) bool {
	return strings.HasPrefix(cell, "/") && !strings.HasPrefix(cell, "//")
}

func isNumber(cell string) bool {
	_, err := strconv.ParseFloat(strings.ReplaceAll(cell, ",", ""), 64)
	return err == nil
}

func isDate(cell string) bool {
	_, err := calendar{orders: func() []DateOrder { return []DateOrder{DayFirst} }, dayZero: excelDayZero()}.parse(cell)
	return err == nil
}
