import fc from 'fast-check';
import { formatById } from '../../../src/catalogue/index.js';
import { describeContract } from '../contract.js';
import { ENROLMENTS } from './enrolments.js';

// There are many versions to get through. RUNS explores further.
fc.configureGlobal({ ...fc.readConfigureGlobal(), numRuns: Number(process.env.RUNS ?? 12) });

for (const { id, ...enrolment } of ENROLMENTS) describeContract({ format: await formatById(id), ...enrolment });
