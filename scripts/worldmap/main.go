// Command worldmap draws templates/assets/world.svg from Natural Earth's public-domain outlines of countries,
// as the file countries-110m.json of npm's world-atlas has them:
//
//	go run ./scripts/worldmap < countries-110m.json > templates/assets/world.svg
package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"math"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/language"
)

// topology is a TopoJSON file. Its arcs are lines that neighbours share, as steps on a grid.
type topology struct {
	Transform struct{ Scale, Translate [2]float64 }
	Arcs      [][][2]float64
	Objects   struct {
		Countries struct{ Geometries []country }
	}
}

type country struct {
	// ID is the numeric ISO 3166 code.
	ID, Type   string
	Arcs       json.RawMessage
	Properties struct{ Name string }
}

func main() {
	var world topology
	if err := json.NewDecoder(os.Stdin).Decode(&world); err != nil {
		log.Fatal(err)
	}
	fmt.Println(`<svg xmlns="http://www.w3.org/2000/svg"><!-- Made with Natural Earth, by scripts/worldmap. --><g id="world">`)
	for _, c := range world.Objects.Countries.Geometries {
		polygons := make([][][]int, 1)
		var err error
		if c.Type == "Polygon" {
			err = json.Unmarshal(c.Arcs, &polygons[0])
		} else {
			err = json.Unmarshal(c.Arcs, &polygons)
		}
		if err != nil {
			log.Fatal(err)
		}
		if c.code() == "AQ" {
			continue
		}
		var path strings.Builder
		for _, ring := range slices.Concat(polygons...) {
			path.WriteString(draw(world.ring(ring)))
		}
		fmt.Printf("<path id=%q d=%q/>\n", c.code(), path.String())
	}
	fmt.Println("</g></svg>")
}

// code gives a territory with no ISO code the one in common use, or else its name.
func (c country) code() string {
	if region, err := language.ParseRegion(c.ID); err == nil {
		return region.String()
	}
	return cmp.Or(map[string]string{"Kosovo": "XK"}[c.Properties.Name], strings.ReplaceAll(c.Properties.Name, " ", ""))
}

// ring returns longitudes and latitudes. A negative index means the arc of its complement, backwards.
func (t *topology) ring(arcs []int) (points [][2]float64) {
	for _, index := range arcs {
		var line [][2]float64
		var x, y float64
		for _, step := range t.Arcs[max(index, ^index)] {
			x, y = x+step[0], y+step[1]
			line = append(line, [2]float64{x*t.Transform.Scale[0] + t.Transform.Translate[0], y*t.Transform.Scale[1] + t.Transform.Translate[1]})
		}
		if index < 0 {
			slices.Reverse(line)
		}
		points = append(points, line...)
	}
	return points
}

// draw writes a ring in the Equal Earth projection, in whole units of a map that is 2000 wide.
func draw(ring [][2]float64) string {
	var path strings.Builder
	var lastX, lastY int
	for i, point := range ring {
		// The map's edge runs through the Bering Strait, so that Russia and Fiji stay whole.
		const middle = 11
		longitude := math.Remainder(point[0]-middle, 360)
		if i > 0 {
			longitude = ring[i-1][0] + math.Remainder(longitude-ring[i-1][0], 360)
		}
		ring[i][0] = longitude
		x, y := equalEarth(longitude*math.Pi/180, point[1]*math.Pi/180)
		atX, atY := int(math.Round(1000+x*368)), int(math.Round(490-y*368))
		if i == 0 {
			fmt.Fprintf(&path, "M%d %dl", atX, atY)
		} else if atX != lastX || atY != lastY {
			fmt.Fprintf(&path, "%d %d ", atX-lastX, atY-lastY)
		}
		lastX, lastY = atX, atY
	}
	return strings.ReplaceAll(strings.TrimSpace(path.String()), " -", "-") + "z"
}

// equalEarth is the projection of Šavrič, Patterson and Jenny (2018), from radians.
func equalEarth(longitude, latitude float64) (x, y float64) {
	const a1, a2, a3, a4 = 1.340264, -0.081106, 0.000893, 0.003796
	t := math.Asin(math.Sqrt(3) / 2 * math.Sin(latitude))
	x = 2 * math.Sqrt(3) * longitude * math.Cos(t) / (3 * (9*a4*math.Pow(t, 8) + 7*a3*math.Pow(t, 6) + 3*a2*t*t + a1))
	return x, a4*math.Pow(t, 9) + a3*math.Pow(t, 7) + a2*t*t*t + a1*t
}
