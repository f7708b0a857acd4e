"""The learners of Wolff and Weyde (2011) and of Wolff, Stober, Nürnberger and Weyde (2012)."""
