"""The exports of news archives: Nexis, Factiva, ProQuest, Europresse and RIS."""
