package link

import (
	"slices"

	"signpost/domain/base/table"
)

// Variant is one arm of a split.
type Variant struct {
	URL    string `json:"url"`
	Weight int    `json:"weight" doc:"The variant's share, relative to the others."`
}

// TotalWeight sums the weights of a split.
func TotalWeight(split []Variant) (total int) {
	for _, variant := range split {
		total += variant.Weight
	}
	return total
}

// VariantLabel says which URL the stats mean by a variant's letter.
type VariantLabel struct {
	Variant string `json:"variant" example:"A"`
	URL     string `json:"url"`
}

// VariantName returns the letter under which stats show the split's variant at this index.
// A letter stays with its URL through edits, so that no URL is shown with another's clicks.
func (l *Link) VariantName(index int) string {
	if len(l.SplitHistory) == 0 {
		return table.ColumnLetters(index)
	}
	return table.ColumnLetters(placesIn(l.SplitHistory, l.Split)[index])
}

// placesIn returns each variant's index in history. One that is not there gets the next free one.
// A URL that a split holds twice, as in an A/A test, has two places.
func placesIn(history []string, split []Variant) []int {
	places, next := make([]int, 0, len(split)), len(history)
	for _, variant := range split {
		place := next
		for i, url := range history {
			if url == variant.URL && !slices.Contains(places, i) {
				place = i
				break
			}
		}
		places, next = append(places, place), max(next, place+1)
	}
	return places
}

// fullSplitHistory is SplitHistory with the present variants in it.
func (l *Link) fullSplitHistory() []string {
	history := slices.Clone(l.SplitHistory)
	for i, place := range placesIn(l.SplitHistory, l.Split) {
		if place == len(history) {
			history = append(history, l.Split[i].URL)
		}
	}
	return history
}

// EditSplitHistory makes l, an edited copy of before, keep the letters that before has given out.
func (l *Link) EditSplitHistory(before *Link) {
	if slices.EqualFunc(before.Split, l.Split, func(a, b Variant) bool { return a.URL == b.URL }) {
		l.SplitHistory = before.SplitHistory
		return
	}
	l.SplitHistory = before.fullSplitHistory()
	l.SplitHistory = l.fullSplitHistory()
	// The oldest former URLs are forgotten, so that edits cannot grow a link without end. Their letters stay taken.
	inUse, former := placesIn(l.SplitHistory, l.Split), 0
	for place := range slices.Backward(l.SplitHistory) {
		if !slices.Contains(inUse, place) {
			if former++; former > MaxVariants {
				l.SplitHistory[place] = ""
			}
		}
	}
}

func (l *Link) variantLabels() (labels []VariantLabel) {
	for place, url := range l.fullSplitHistory() {
		if url != "" {
			labels = append(labels, VariantLabel{Variant: table.ColumnLetters(place), URL: url})
		}
	}
	return labels
}
