package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
)

const vocabularySize = 50_000

// vocabulary holds the invented words of one script, the most frequent first.
type vocabulary []string

// skewed draws from 0 to n-1 as a language draws its words: the second comes half as often as the first.
func skewed(random *rand.Rand, n int) int {
	return int(math.Pow(float64(n+1), random.Float64())) - 1
}

func inventVocabulary(letters []rune, shortest, longest int) vocabulary {
	random := rand.New(rand.NewPCG(3, 4))
	words := make(vocabulary, vocabularySize)
	for i := range words {
		word := make([]rune, shortest+random.IntN(longest-shortest+1))
		for j := range word {
			word[j] = letters[random.IntN(1+random.IntN(len(letters)))]
		}
		words[i] = string(word)
	}
	return words
}

func (v vocabulary) phrase(random *rand.Rand, words int, separator string) string {
	picked := make([]string, words)
	for i := range picked {
		picked[i] = v[skewed(random, len(v))]
	}
	return strings.Join(picked, separator)
}

// corpus invents links with titles in three scripts.
type corpus struct {
	latin, cyrillic, han vocabulary
}

func newCorpus() corpus {
	han := make([]rune, 3000)
	for i := range han {
		han[i] = '一' + rune(i)*7
	}
	return corpus{
		latin:    inventVocabulary([]rune("etaoinshrdlcumwfgypbvkjxqz"), 5, 9),
		cyrillic: inventVocabulary([]rune("оеаинтсрвлкмдпуяыьгзбчхжшюцщэф"), 5, 9),
		han:      inventVocabulary(han, 3, 4),
	}
}

// export writes a file to import. A tenth of the titles are Cyrillic and a tenth Chinese, and half of the links have clicks.
func (c corpus) export(rows int) []byte {
	var file bytes.Buffer
	out := csv.NewWriter(&file)
	random := rand.New(rand.NewPCG(1, 2))
	_ = out.Write([]string{"key", "url", "title", "tags", "clicks"}) // a buffer takes every write
	for row := range rows {
		title := c.latin.phrase(random, 3, " ")
		switch row % 10 {
		case 0:
			title = c.cyrillic.phrase(random, 3, " ")
		case 1:
			title = c.han.phrase(random, 3, "")
		}
		_ = out.Write([]string{
			"k" + strconv.FormatUint(random.Uint64()>>12, 36),
			fmt.Sprintf("https://shop%d.example/%s/%d", skewed(random, 100), c.latin.phrase(random, 2, "-"), row),
			title, "tag" + strconv.Itoa(skewed(random, 1000)), strconv.Itoa(random.IntN(2) * skewed(random, 100_000)),
		})
	}
	out.Flush()
	return file.Bytes()
}
