// Preloaded into a command, it shifts the clock by the milliseconds in the file `clock` of its HOME.
const { readFileSync } = require('node:fs');

const trueNow = Date.now;
Date.now = () => trueNow() + Number(readFileSync(`${process.env.HOME}/clock`, 'utf8'));
