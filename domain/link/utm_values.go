package link

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"signpost/domain/account"
)

// sampledLinks is how many of the newest links are read for the UTM values that no index holds.
const sampledLinks = 500

// UTMValues are the values that a workspace uses for each UTM parameter. Spellings of one value stand side by side.
type UTMValues struct {
	Source   []string `json:"source" nullable:"false"`
	Medium   []string `json:"medium" nullable:"false"`
	Campaign []string `json:"campaign" nullable:"false"`
	Term     []string `json:"term" nullable:"false"`
	Content  []string `json:"content" nullable:"false"`
}

// lists follows the order of UTM.fields.
func (v *UTMValues) lists() [5]*[]string {
	return [...]*[]string{&v.Source, &v.Medium, &v.Campaign, &v.Term, &v.Content}
}

// UTMValues returns the values of the workspace's templates, campaigns and newest links, also those in their URLs.
func (s *Service) UTMValues(ctx context.Context, actor account.Actor) (values UTMValues, err error) {
	templates, err := s.Templates(ctx, actor)
	if err != nil {
		return values, err
	}
	if values.Campaign, err = s.Campaigns(ctx, actor, "", MaxPageSize); err != nil {
		return values, err
	}
	newest, _, err := s.store.FindLinks(ctx, &Query{WorkspaceID: actor.WorkspaceID, Archived: Both, Order: Newest, Limit: sampledLinks})
	for _, template := range templates {
		values.add(template.UTM)
	}
	for i := range newest {
		newest[i].UTM.FillFrom(newest[i].URL)
		values.add(newest[i].UTM)
	}
	for _, list := range values.lists() {
		slices.SortFunc(*list, CompareNames)
		*list = append([]string{}, slices.Compact(*list)...)
	}
	return values, err
}

func (v *UTMValues) add(utm UTM) {
	for i, field := range utm.fields() {
		if list := v.lists()[i]; *field.value != "" {
			*list = append(*list, *field.value)
		}
	}
}

// Misspellings warns of each value that is in use under another spelling, which reports would count apart.
func (v *UTMValues) Misspellings(utm UTM) (warnings []Warning) {
	for i, field := range utm.fields() {
		typed := strings.TrimSpace(*field.value)
		folded := foldUTM(typed)
		for _, used := range *v.lists()[i] {
			if folded != "" && used != typed && foldUTM(used) == folded {
				warnings = append(warnings, Warning{
					Field:   "utm." + field.name,
					Message: fmt.Sprintf("“%s” is also in use as “%s”, and reports count the two apart", typed, used),
				})
			}
		}
	}
	return warnings
}

var withoutSeparators = strings.NewReplacer(" ", "", "-", "", "_", "")

// foldUTM makes Spring Sale, spring-sale and spring_sale the same.
func foldUTM(value string) string {
	return withoutSeparators.Replace(foldForSearch(value))
}
