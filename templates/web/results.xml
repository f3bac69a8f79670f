<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <title>{{ title }} · pbem</title>
  <id>{{ site_url }}/games.atom{{ asked }}</id>
  <link rel="self" href="{{ site_url }}/games.atom{{ asked }}"/>
  <link rel="alternate" type="text/html" href="{{ site_url }}/games{{ asked }}"/>
  <updated>{{ games[0].updated_at.isoformat(timespec="seconds") if games else "1970-01-01T00:00:00+00:00" }}</updated>
  <author><name>pbem</name></author>
  {% for game in games %}
  <entry>
    <title>{{ game | game_title }}, {{ game.result }}</title>
    <id>{{ site_url }}/games/{{ game.id }}</id>
    <link rel="alternate" type="text/html" href="{{ site_url }}/games/{{ game.id }}"/>
    <link rel="enclosure" type="application/x-chess-pgn" href="{{ site_url }}/games/{{ game.id }}.pgn"/>
    <updated>{{ game.updated_at.isoformat(timespec="seconds") }}</updated>
    <summary>{{ game | standing }} It took {{ game.ply | counted("turn") }}.</summary>
  </entry>
  {% endfor %}
</feed>
