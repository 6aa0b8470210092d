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
		`utm|categ|group|folder|team|project|workspace|type|country|lang|image|icon|logo|qr|refer|domain|updat|modif|^ip`)
	shortenerHost = regexp.MustCompile(`^(go|s|l|u|r|to|lnk|link|links|short|url)\.|^.{1,4}\..{2}$|\.(link|ly)$|^tinyurl\.`)
	generatedKey  = regexp.MustCompile(`^[A-Za-z\d]{1,8}[A-Z][A-Za-z\d]{0,8}$`)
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

// onlyNumbers holds for a column that may just count the rows.
func (c *column) onlyNumbers() bool {
	return !slices.ContainsFunc(c.samples, func(cell string) bool { return !isNumber(cell) })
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
